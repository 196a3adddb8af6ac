"""He et al.'s four classifiers on raw reflectance, and the hard vote of the last three."""

from typing import Any

import numpy as np

from .library import Library
from .views import views

MEMBERS = ["decision tree", "random forest", "nearest neighbour", "SVM"]


def classifiers(bands: int, seed: int, trees: int) -> list[Any]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return [
        DecisionTreeClassifier(max_depth=10, min_impurity_decrease=0.02, random_state=seed),
        RandomForestClassifier(trees, max_depth=25, max_features=min(45, bands), random_state=seed),
        make_pipeline(StandardScaler(), KNeighborsClassifier(1)),
        SVC(C=10, gamma=1),
    ]


class Vote:
    def __init__(self, library: Library, seed: int, trees: int) -> None:
        self.library = library
        self.learners = classifiers(len(library.bands), seed, trees)
        self.known = np.unique(library.labels)
        for learner in self.learners if len(self.known) > 1 else []:
            learner.fit(library.reflectance, library.labels)
        self.shapes = self._shapes(library.reflectance[library.spread(1000, seed)])

    def _shapes(self, reflectance: np.ndarray) -> np.ndarray:
        return views(self.library.bands, reflectance, False)["root of a broad derivative"]

    def __call__(self, reflectance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each class's votes, the distance to the nearest known shape, and each member's choice.

        The forest's own tally adds less than a vote, to settle a tie and name a runner-up.
        """
        votes = np.zeros((len(reflectance), len(self.library.classes)))
        choices = np.full((len(MEMBERS), len(reflectance)), self.known[0])
        if len(self.known) > 1:
            tree, forest, *others = self.learners
            votes[:, self.known] = 0.9 * forest.predict_proba(reflectance)
            rest = [learner.predict(reflectance) for learner in others]
            choices = np.array([tree.predict(reflectance), votes.argmax(axis=1), *rest])
        for choice in choices[1:]:
            votes[np.arange(len(votes)), choice] += 1
        shapes = self._shapes(reflectance)
        apart = np.square(self.shapes).sum(axis=1) - 2 * shapes @ self.shapes.T
        return votes, apart.min(axis=1) + np.square(shapes).sum(axis=1), choices


def calibration(votes: np.ndarray, apart: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """From blind votes: how often a winner of 1, 2 or 3 votes is right, and how far is too far."""
    agreed, right = votes.max(axis=1).astype(int), votes.argmax(axis=1) == labels
    rates = (np.bincount(agreed, right, 4) + 1) / (np.bincount(agreed, minlength=4) + 2)
    return {"rates": rates, "limit": np.full(1, np.quantile(apart, 0.95, method="higher") + 1e-4)}


def probabilities(votes: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The winner gets its rate, and the others share the rest by their votes, staying below it."""
    rows, best = np.arange(len(votes)), votes.argmax(axis=1)
    confidence = rates[votes.max(axis=1).astype(int)][:, None]
    others = votes + 1e-6
    others[rows, best] = 0
    result = np.minimum(
        others / others.sum(axis=1, keepdims=True) * (1 - confidence), 0.99 * confidence
    )
    result[rows, best] = confidence[:, 0]
    return result
