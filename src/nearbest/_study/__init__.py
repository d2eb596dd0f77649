"""Ask and tell, in order and within a budget."""
