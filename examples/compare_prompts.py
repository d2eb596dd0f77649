"""Which prompt answers the most questions correctly? The same recipe compares models.

The block's seed picks a question, so every prompt is asked the same ones, and hard questions count against
all of them alike. The model here is simulated: put your own call and your own marking in `is_correct`.
"""

import random

import nearbest

PROMPTS = {  # the result names the label, and the trial is given the template
    "bare": "{question}",
    "polite": "Please answer this question: {question}",
    "step by step": "{question} Work through it step by step.",
    "with examples": "Here are three solved problems. [...] Now solve this one: {question}",
}
QUESTIONS = [f"Question {number}" for number in range(5000)]

SKILLS = dict(zip(PROMPTS.values(), (0.3, 0.33, 0.6, 0.5), strict=True))
temperature = random.Random(1)


def is_correct(template, question):
    """A stand-in for sending `template.format(question=question)` to a model and marking its answer."""
    difficulty = random.Random(question).gauss(0, 1)
    return SKILLS[template] + temperature.gauss(0, 0.2) > difficulty


def trial(template, seed):
    return is_correct(template, random.Random(seed).choice(QUESTIONS))


result = nearbest.maximize(
    trial,
    PROMPTS,
    within=0.02,  # two points of accuracy, over this pool of questions
    noise=nearbest.Bernoulli(),
    paired=True,
    max_trials=50_000,  # model calls cost money
    seed=1,
)
print(result)
