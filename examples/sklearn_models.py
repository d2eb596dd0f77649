"""Which classifier reads handwritten digits best? Needs scikit-learn.

The items are a fixed set of cross-validation folds. No model is fitted twice on a fold, and the answer is
about the mean over all the folds, though it needs only some of them.
"""

from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import nearbest

images, digits = load_digits(return_X_y=True)
MODELS = {  # the result names the label, and the trial is given the model
    "naive Bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(random_state=0),
    "5 trees": ExtraTreesClassifier(5, random_state=0),
    "neighbours": KNeighborsClassifier(3),
}
FOLDS = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0).split(images, digits))


def accuracy(model, fold):
    train, test = fold
    return clone(model).fit(images[train], digits[train]).score(images[test], digits[test])


by_folds = nearbest.maximize(accuracy, MODELS, items=FOLDS, within=0.01, best_outcome=1, seed=0)
print(by_folds)
print(f"That took {by_folds.trials} of {len(MODELS) * len(FOLDS)} fits.\n")

# Where predicting is what costs, fit once and let the items be the held-out rows.
train, test = train_test_split(range(len(digits)), test_size=0.5, random_state=0)
fitted = {name: clone(model).fit(images[train], digits[train]) for name, model in MODELS.items()}


def are_right(model, rows):
    return model.predict(images[rows]) == digits[rows]


by_rows = nearbest.maximize(
    are_right, fitted, items=test, batched=True, within=0.01, noise=nearbest.Bernoulli(), seed=0
)
print(by_rows)
print(f"That took {by_rows.trials:,} of {len(MODELS) * len(test):,} predictions.")
