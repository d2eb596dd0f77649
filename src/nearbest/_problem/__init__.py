"""What the user asked for, as plain validated values."""
