"""Fits MAPIE's binary risk controller on each sample read from stdin, and prints its thresholds as JSON.

Accepting an answer is MAPIE's positive prediction, so the error among accepted answers is 1 less its precision.
"""

import json
import sys
import time
import warnings

import mapie
import numpy as np
from mapie.risk_control import BinaryClassificationController

warnings.simplefilter("ignore")  # It warns on every sample that gives no threshold.


def fit(sample, max_error, **settings):
    controller = BinaryClassificationController(
        predict_function=lambda scores: np.column_stack([1 - scores, scores]),
        risk="precision",
        target_level=1 - max_error,
        confidence_level=0.95,
        **settings,
    )
    controller.calibrate(np.array(sample["scores"], dtype=float), np.array(sample["correct"], dtype=int))
    return None if controller.best_predict_param is None else float(controller.best_predict_param)


job = json.load(sys.stdin)
variants = {
    "defaults": {},
    # Its default grid stops at 0.99, below most scores of an over-confident model.
    "grid at the population's percentiles": {"list_predict_params": np.unique(job["percentiles"])},
}
results = []
for name, settings in variants.items():
    start = time.process_time()
    thresholds = [fit(sample, job["maxError"], **settings) for sample in job["samples"]]
    milliseconds = 1000 * (time.process_time() - start)
    results.append({"name": f"MAPIE {mapie.__version__}, {name}", "thresholds": thresholds, "milliseconds": milliseconds})
json.dump(results, sys.stdout)
