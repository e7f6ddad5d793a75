"""CRANE's training

Both sides get the same 200,000 walks for each of four categories and the same penalties, on planted flows with 2.5
POIs per block group. The peer is Equation 3 in torch with fused minibatch Adam: batches of 4,096 at rate 0.01, the best
of the sizes (1,024 to 16,384) and rates (0.003 to 0.03) tried. A gain is the fall of the loss on held-out walks, which
is computed off the clock. The goal is 99% of the best gain of the peer's five epochs, and our time includes counting
the pairs. The peer's gain flattens slowly, so the ratio at 90% of it is given too.
"""

import time
from itertools import islice

import numpy as np
import pandas as pd

from analytics.access.loss import penalty_matrix, weigh_pairs
from analytics.access.network import build_network
from analytics.access.parameters import CraneParameters
from analytics.access.training import HELD_OUT_SHARE, training_steps
from analytics.access.walks import draw_walks, plan_walks
from benchmarks.minibatch_crane import MinibatchCrane
from benchmarks.planted_access import LARGEST_CITY, demographics, planted_flows, random_effects, synthetic
from benchmarks.timing import versus

BATCH, RATE, EPOCHS = 4096, 0.01, 5
BATCHES_PER_CHECK = 8
OUR_STEPS = 80


def losses_by_time(steps, loss, every=1):
    """The loss after every so many steps, by the seconds that the steps have taken."""
    seconds, losses = 0, {}
    while True:
        start = time.perf_counter()
        taken = list(islice(steps, every))
        seconds += time.perf_counter() - start
        if not taken:
            return pd.Series(losses)
        losses[seconds] = loss(taken[-1])


def race(name, table, walks, target):
    random, p = np.random.default_rng(0), CraneParameters(walks=walks, max_steps=OUR_STEPS)
    network = build_network(table, planted_flows(table, random_effects(random), random))
    plan, penalty = plan_walks(network, p), penalty_matrix(network, p)
    drawn, held_out = (draw_walks(plan, int(count), random) for count in (walks, walks * HELD_OUT_SHARE))
    judge = weigh_pairs(network, held_out)
    untrained = judge.loss(0 * next(training_steps(network, held_out, penalty, p)))

    ours = untrained - losses_by_time(training_steps(network, drawn, penalty, p), judge.loss)
    steps = MinibatchCrane(network, drawn, penalty, p.dimensions).steps(BATCH, RATE, EPOCHS)
    peer = untrained - losses_by_time(steps, lambda model: judge.loss(model.vectors()), BATCHES_PER_CHECK)
    (ours_s, peer_s), early = (
        [min(gain.index[gain >= share * peer.max()], default=np.inf) for gain in (ours, peer)] for share in (0.99, 0.9)
    )
    quality = f"best gain {ours.max():.3f} / {peer.max():.3f}; {early[1] / early[0]:.1f}× at 90%"
    return versus(f"{len(network.areas):,} block groups ({name})", ours_s, "minibatch Adam", peer_s, target, quality)


def run(scale: float = 1) -> list[dict]:
    walks = max(int(CraneParameters().walks * scale), 2 * BATCH)
    return [race(*demographics(), walks, 20), race("synthetic", synthetic(int(LARGEST_CITY * scale)), walks, 4)]
