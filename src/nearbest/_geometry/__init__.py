"""Cells, chords and fits of a concave curve. It knows nothing of noise or δ."""
