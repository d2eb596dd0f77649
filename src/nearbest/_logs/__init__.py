"""Results that people already have: reading tables, and what their columns mean."""
