"""Has the real DecisionMetrics write a journal of varied traffic: traffic.py FILE DECISIONS SEED"""
import random
import sys

from decision_metrics import (BackendInfo, ChoiceRequest, DecisionError, DecisionResult, Harness, JsonlSink, Pricing,
                              Usage)

path, decisions, seed = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
draw = random.Random(seed)
now = 0.0
MOVES = ["west", "east", "10", "2", "stay"]


class Backend:
    def __init__(self, info):
        self.info = info

    def choose(self, request):
        global now
        now += draw.lognormvariate(-3, 0.6)
        usage = Usage(draw.randrange(200, 900), draw.randrange(3)) if draw.random() < 0.95 else None
        fate = draw.random()
        if fate < 0.02:
            raise DecisionError("transport_failure", kind="transport")
        if fate < 0.03:
            raise DecisionError("unsupported_option_count", kind="capability", request_attempted=False)
        names = list(request.options)
        choice = draw.choice(names)
        # Now and then the distribution does not sum to 1, which the harness turns into an error with usage.
        top = 0.99 if fate < 0.05 else 0.6
        probabilities = {name: top if name == choice else 0.4 / (len(names) - 1) for name in names}
        return DecisionResult(choice, probabilities, 0.5, draw.choice(["m-1", "m-2", None]), usage)


BACKENDS = [
    BackendInfo("hosted", "m-latest", "eu", "https://decisions.test/v1/systemone", Pricing(0.042, 0.1)),
    BackendInfo("local", None, "desk é"),
    BackendInfo("hosted", "m-latest", "us", None, Pricing(0, 0)),
]

with JsonlSink(path) as sink:
    for number, info in enumerate(BACKENDS):
        harness = Harness(Backend(info), sink, metadata={"episode_id": f"{seed}-{number}"}, clock=lambda: now)
        for step in range(decisions // len(BACKENDS)):
            options = {name: {"clearance": draw.randrange(200)} for name in draw.sample(MOVES, draw.choice([1, 3, 4, 5, 5]))}
            state = {"episode": f"{seed}-{number}", "step": step, "health": draw.random(), "enemies": ["east", "north"]}
            try:
                decision = harness.choose(ChoiceRequest(state, options, "Choose the move that keeps the most room."),
                                          phase=draw.choice(["combat", "combat", "shop", "__proto__"]),
                                          observation_id=step, deadline_ms=draw.choice([None, 100]))
            except DecisionError:
                continue
            now += draw.random() / 50
            if draw.random() < 0.97:
                harness.record_action(decision, draw.choice(["applied"] * 6 + ["rejected", "expired", "skipped", "unknown"]))
        if number != 1:
            harness.outcome("won", metrics={"wave": number, "ratio": 0.5})
