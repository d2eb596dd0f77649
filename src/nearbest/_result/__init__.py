"""What the user gets back."""
