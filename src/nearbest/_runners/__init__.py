"""Run the trials that a study asks for."""
