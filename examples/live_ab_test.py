"""Which of four headlines gets the most clicks? A live test that may be looked at as often as you like.

Your own code owns the loop: ask what to show, show it, and tell the clicks whenever they arrive. Give `Study`
a `storage` file, and it outlives this process. Here the visitors are simulated.
"""

import numpy as np

from nearbest import Bernoulli, Study, Summary

CLICK_RATES = {  # the truth, which the study never sees
    "Our new bike is here": 0.030,
    "Ride to work without a sweat": 0.041,
    "Ten reasons to go electric": 0.036,
    "Save $200 this week": 0.024,
}
visitors = np.random.default_rng(1)

study = Study(list(CLICK_RATES), direction="maximize", within=0.004, noise=Bernoulli())
next_look = 2000
while not study.done:
    for request in study.ask():
        clicks = visitors.binomial(request.count, CLICK_RATES[request.setting])
        study.tell(request, Summary(request.count, clicks / request.count))
    so_far = study.result()
    if so_far.trials >= next_look:
        print(f"{so_far.trials:>7,} visitors: {so_far.best!r} leads, within {so_far.gap:.4f} of the best")
        next_look *= 2

print()
print(study.result())
