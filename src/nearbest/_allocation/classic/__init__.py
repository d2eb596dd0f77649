"""The algorithms of Szögi and of Mannor and Tsitsiklis. Each one's docstring gives its departures from print.

All rest on one tail bound: a mean of N outcomes is r or more too high with probability at most
exp(−Nr²/2σ²), and likewise too low. Print takes σ = 1, and its counts fail under louder noise, so each
count here is the paper's times σ², rounded up. Ties go to the lowest arm. Rounds ℓ count from 1.
"""
