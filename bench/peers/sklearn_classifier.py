"""Fits scikit-learn's LinearSVC pipeline on a JSON file of train and test rows, and prints what it did as JSON."""

import json
import sys
import time

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC


def fit(rows):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC(random_state=0)).fit(*zip(*rows))


def logits(model, rows):
    scores = model.decision_function([text for text, _ in rows])
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def fit_sharpness(rows):
    fitted, held = train_test_split(rows, test_size=0.2, random_state=0)
    model = fit(fitted)
    held = [row for row in held if row[1] in model.classes_]
    scores = logits(model, held)
    truths = np.searchsorted(model.classes_, [label for _, label in held])

    def loss(sharpness):
        return -log_softmax(sharpness * scores, axis=1)[np.arange(len(held)), truths].mean()

    return minimize_scalar(loss, bounds=(0.01, 100), method="bounded").x


with open(sys.argv[1], encoding="utf8") as file:
    data = json.load(file)

started = time.perf_counter()
model = fit(data["train"])
bare_fit = time.perf_counter() - started
sharpness = fit_sharpness(data["train"])
whole_fit = time.perf_counter() - started

timed = data["test"][:500]
started = time.perf_counter()
for row in timed:
    softmax(sharpness * logits(model, [row]), axis=1)
decide = (time.perf_counter() - started) / len(timed)

probabilities = softmax(sharpness * logits(model, data["test"]), axis=1)
hits = model.classes_[probabilities.argmax(axis=1)] == [label for _, label in data["test"]]
result = {
    "bareFitSeconds": bare_fit,
    "fitSeconds": whole_fit,
    "decideMs": 1000 * decide,
    "probabilities": probabilities.max(axis=1).tolist(),
    "hits": hits.astype(int).tolist(),
}
print(json.dumps(result))
