"""How a ranking did against what was since observed."""

import numpy as np
import polars as pl

from linkcast.arrays import Flags
from linkcast.fieldwork.season import read_season
from linkcast.fieldwork.tally import newcomers, note_newcomers, sort_absences, sort_links
from linkcast.metrics import RankingMetrics
from linkcast.network import Network
from linkcast.reading import Inputs, ReadingOptions
from linkcast.reading.phrases import counted
from linkcast_schemas.fieldwork import AbsenceTally, CheckedPairs, ConfirmedLink, LinkTally, Verification
from linkcast_schemas.options import Options
from linkcast_schemas.readback import Notice
from linkcast_schemas.results import Meaning

DEPTHS = (10, 20, 50, 100)
MOST_LISTED = 100


def verify(
    network: Network,
    options: Options,
    ranking: pl.DataFrame,
    candidates: int,
    later: Inputs,
    given: ReadingOptions,
    *,
    meaning: Meaning,
) -> Verification:
    """The work of `Result.verify`. `later` has edges or absences, which `given` says how to read."""
    season = read_season(network, options, later, given)
    (links, link_tally), (absences, absence_tally) = sort_links(season), sort_absences(season)
    ranked = season.nodes.pairs(ranking["source"], ranking["target"])
    found, refuted = ranked.within(links), ranked.within(absences)
    never_ranked = len(links) - int(found.sum())
    score, calibrated = ranking["score"].to_numpy(), meaning != "vote"
    depths = [depth for depth in DEPTHS if depth <= len(ranked)] or [len(ranked)]

    # A pair that was not asked for was not judged unlikely, so it says nothing about the ranking.
    judged, judged_links = candidates, len(links)
    if network.requested is not None and (asked := season.network.requested) is not None:
        judged, judged_links = len(asked), int(links.within(asked).sum())
    last = judged_links - int(found.sum())
    hits = np.append(score[found], np.full(last, -np.inf))
    split = RankingMetrics(hits, score[~found], last=judged - len(ranked) - last)
    comparable = 0 < judged_links < judged

    return Verification(
        summary=_summary(len(links), found, depths[:2][-1], judged_links / judged),
        new_links=len(links),
        never_ranked=never_ranked,
        precision_at={str(depth): float(found[:depth].mean()) for depth in depths},
        expected_precision_at={str(k): float(score[:k].mean()) for k in depths} if calibrated else None,
        chance=judged_links / judged,
        roc_auc=split.roc_auc() if comparable else None,
        pr_auc=split.pr_auc() if comparable else None,
        checked=CheckedPairs(
            links=int(found.sum()),
            absences=int(refuted.sum()),
            expected_links=float(score[found | refuted].sum()) if calibrated else None,
            roc_auc=RankingMetrics(score[found], score[refuted]).roc_auc() if found.any() else None,
        )
        if refuted.any()
        else None,
        confirmed=tuple(
            ConfirmedLink(*link)
            for link in ranking.filter(found).head(MOST_LISTED)["rank", "source", "target", "score"].rows()
        ),
        edges=link_tally,
        absences=absence_tally,
        unknown_nodes=tuple(newcomers(season)[:MOST_LISTED]),
        warnings=(
            *note_newcomers(season, "Links with such a node could not have been predicted."),
            *_set_apart(link_tally, absence_tally, never_ranked),
            *season.notices,
        ),
    )


def _summary(new_links: int, found: Flags, depth: int, chance: float) -> str:
    if not new_links:
        return "None of the edges is a link that the job could have predicted."
    return (
        f"{counted(new_links, 'new link')}. The top {depth} held {found[:depth].sum()}, where a random order "
        f"would hold {depth * chance:.2g}. A pair that nobody sampled counts as a miss."
    )


def _set_apart(links: LinkTally, absences: AbsenceTally, never_ranked: int) -> list[Notice]:
    kinds = [
        ("never_ranked", never_ranked, "New links that the ranking left out"),
        ("were_absences", links.were_absences, "Links that the job had as absences, and so did not rank"),
        ("other_layers", links.in_other_layers, "Links in other layers than the one that was predicted"),
        ("were_links", absences.were_links, "Absences that the job had as links, and so did not rank"),
    ]
    return [Notice(code, f"{what}: {count:,}.") for code, count, what in kinds if count]
