"""What was seen: totals by setting, by block and by period. It knows nothing of bets or δ."""
