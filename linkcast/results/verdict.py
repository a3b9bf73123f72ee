"""What a reader must know first, in plain words."""

import numpy as np

from linkcast.metrics import margin_of_error
from linkcast.results.data import TOP, ResultData
from linkcast.results.text import figure, in_series, percent
from linkcast_schemas.evaluation import Completeness, ModelScore
from linkcast_schemas.results import Finding

SLIGHT_GAIN = 0.01
OVERPROMISE = 1.25
FAR_FEWER = 0.5
REAL_GAPS = (
    "Those links were hidden at random, and real gaps are harder. On 16 surveys that were later repeated, "
    "this test gave a ROC-AUC of 0.86 where the later links gave 0.80, and a top 20 held half of what it "
    "promised."
)
"""From `python -m benchmarks.surveys`."""


def verdict(result: ResultData) -> list[Finding]:
    trusted = trust(result)
    complete = (
        [how_complete(result.completeness, result.network.words.node.one)] if result.completeness else []
    )
    return [expectation(result, trusted.tone != "good"), trusted, *complete, traits_gain(result)]


def how_complete(survey: Completeness, node: str) -> Finding:
    low, high = survey.missing_fraction_interval
    once, twice = ("in one sample", "in two") if survey.unit == "samples" else ("once", "twice")
    detail = (
        f"Of {survey.links:,} links, {survey.seen_once:,} were seen only {once} and {survey.seen_twice:,} "
        f"{twice}, so at least {survey.unseen_links:,.0f} more exist: {percent(survey.missing_fraction)} of "
        f"all (95% interval {percent(low)} to {percent(high)}). That is a lower bound, since very rare links "
        f"leave no trace. As much sampling again should find about {survey.next_links:,.0f} new links. "
    )
    if strangers := round(survey.next_links_with_new_nodes):
        detail += (
            f"About {strangers:,} of them would involve a {node} not yet seen, and so are in no ranking."
        )
    else:
        detail += f"Hardly any should involve a {node} not yet seen."
    detail += " Another year or place brings more newcomers than that."
    seen = np.ceil(100 * (1 - survey.missing_fraction))
    answer = f"At most {seen:.0f}% of its links were seen" if seen < 100 else "It shows no sign of more links"
    return Finding("How complete is the survey?", answer, detail)


def expectation(result: ResultData, doubted: bool) -> Finding:
    scores, layers = result.links["score"].head(TOP), result.observed.layers
    top = f"the top {len(scores)}" if result.links.height > TOP else f"the {len(scores)} ranked"
    question = f"How many of {top} {'will be linked next' if result.observed.is_forecast else 'are real'}?"
    tested, overpromised = _held_out(result)
    if result.meaning == "vote":
        detail = "The published method's score is a forest's vote, not a probability, and promises nothing."
        return Finding(question, "The scores cannot say", f"{detail} {tested}")
    if result.is_survey:
        question = f"How many of {top} would as much sampling again find?"
        given = "you gave" if result.options.missing_fraction else "estimated"
        assumed = (
            f"the sampling goes on as before. By their scores about {scores.sum():.0f} are real, "
            f"with {percent(result.missing_fraction)} of real links unobserved, as {given}."
        )
        scores = result.links["find_chance"].head(TOP)
    elif result.meaning == "missing_link":
        among = f"the real links of {layers[-1].label}" if layers else "real links"
        assumed = (
            f"{percent(result.missing_fraction)} of {among} went unobserved. That share "
            "is an assumption, which only counts or samples could check. If less was "
            f"missed, expect fewer.{_shortfall(result)}"
        )
    elif layers:
        assumed = "the next layer follows from its past, and is sampled, as the earlier ones were."
    else:
        assumed = "this network is like its references, and is sampled as they were."
    expected = float(scores.sum())
    answer = f"About {round(expected)}" if expected >= 0.5 else "Probably none"
    if expected >= 0.5 and (overpromised or doubted):
        answer += ", but perhaps fewer" if overpromised else ", but that is uncertain"
    chances = "chances of being found" if result.is_survey else "scores"
    detail = f"Their {chances} add up to {expected:.1f}, if {assumed} {tested}"
    return Finding(question, answer, detail, "caution" if overpromised or doubted else "plain")


def _shortfall(result: ResultData) -> str:
    """Scores level off, so where few unlinked pairs look like links they cannot hold the assumed share."""
    observed, share = len(result.observed.latest_links), result.missing_fraction
    implied, total = observed * share / (1 - share), float(result.links["score"].sum())
    if result.links.height < result.candidates or implied < 2 or total >= FAR_FEWER * implied:
        return ""
    return (
        f" That share would mean {implied:,.0f} missing links, but the scores of all candidates add up to "
        f"only {total:,.1f}: either less was missed, or what was missed is unlike the observed links."
    )


def _held_out(result: ResultData) -> tuple[str, bool]:
    """What the test found at the top, and whether its scores had promised clearly more."""
    full = result.full
    counts = [int(count) for count in full.precision_at if int(count) <= TOP] if full else []
    if not full or not counts:
        return "There is no test to compare with.", False
    count = max(counts)
    found, hidden = count * full.precision_at[str(count)], np.mean([fold.hidden_links for fold in full.folds])
    if result.observed.is_forecast:
        sentence = f"In the backtest on the last layer, {found:.3g} of the top {count} were linked"
    else:
        where = " of a reference" if _warned(result, "tested_on_references") else ""
        sentence = (
            f"In tests with about {hidden:,.0f} links{where} hidden at a time, {found:.1f} "
            f"of the top {count} were hidden links on average"
        )
    promised = count * full.promised_at.get(str(count), 0)
    sentence += f", where the scores promised {promised:.1f}." if full.promised_at else "."
    if result.observed.requested is not None:
        sentence += " Those tests ranked every candidate, and not only your pairs."
    return sentence, promised > max(OVERPROMISE * found, found + 1)


def trust(result: ResultData) -> Finding:
    question, full = "Can the ranking be trusted?", result.full
    if not full:
        causes = [
            each.message for each in result.evaluation.warnings if each.code in ("no_backtest", "no_test")
        ]
        detail = (
            " ".join(causes)
            or "The job was run with no rounds of testing. Run it again with some to find out."
        )
        return Finding(question, "It was not tested", detail, "caution")
    # linkcast 0.1 kept only the count of each fold, and uneven hiding may put a link in several.
    distinct = result.evaluation.tested_links
    tested = distinct or sum(fold.hidden_links for fold in full.folds if fold.repeat == 1)
    uneven = result.options.missingness != "uniform" and not _warned(result, "tested_on_references")
    redrawn = uneven and not distinct
    detail = (
        f"On {tested:,} held-out links{' (counted once for each fold that hid them)' * redrawn}, "
        f"ROC-AUC was {figure(full.roc_auc)} (chance is {full.roc_auc_chance:.3g}) and PR-AUC "
        f"{figure(full.pr_auc)} (chance is {figure(full.pr_auc_chance)})."
    )
    if best := max(result.evaluation.baselines.values(), key=lambda each: each.pr_auc, default=None):
        detail += f" The best baseline, “{best.label}”, reached a PR-AUC of {figure(best.pr_auc)}."
    if result.holdout == "links" and not result.is_species_list:
        detail += f" {REAL_GAPS}"
        if not (result.completeness or result.observed.labels):
            detail += " With counts or samples, the test can hide what sampling really misses."
    small = "The last layer" if result.observed.layers else "The network"
    doubts = {
        "tested_on_references": ("Tested only on other networks", "Those links were the references'."),
        "few_links": (f"{small} is too small to tell", "So few links make these figures rough."),
        "near_chance": ("Not clearly better than chance", "Do not rely on it."),
        "baseline_ahead": ("A simple rule did better", ""),
    }
    codes = {warning.code for warning in result.evaluation.warnings}
    if (full.roc_auc_interval or (full.roc_auc,))[0] <= full.roc_auc_chance:
        codes.add("near_chance")
    if found := [doubt for code, doubt in doubts.items() if code in codes]:
        return Finding(
            question, found[0][0], " ".join([detail, *(why for _, why in found)]).strip(), "caution"
        )
    return Finding(question, "Clearly better than chance", detail, "good")


def traits_gain(result: ResultData) -> Finding:
    full, structure = result.full, result.evaluation.models.get("structure")
    what = "the side information" if result.network.side_inputs else "traits"
    question = f"Did {what} help?"
    if not (result.network.traits or result.network.side_inputs):
        return Finding(
            question, "There were no traits", "Send traits, such as body mass, to have that tested."
        )
    if result.is_species_list:
        links = "so few" if result.observed.links else "no"
        detail = f"With {links} links, the ranking rests on traits alone."
        return Finding(question, "They are all there is", detail)
    if not full or not structure:
        return Finding(question, "It was not tested", f"This job did not evaluate a model without {what}.")
    gain, margin = paired_gain(full, structure)
    detail = f"PR-AUC was {figure(full.pr_auc)} with {what} and {figure(structure.pr_auc)} without."
    if _warned(result, "tested_on_references"):
        detail = f"On the references, {detail}"
    if margin is None:
        return Finding(
            question, "One test cannot tell", f"{detail} There is no second fold to show the noise."
        )
    better = sum(one.pr_auc > other.pr_auc for one, other in zip(full.folds, structure.folds, strict=True))
    clear = [
        each.name for each in result.importances.inputs if (each.permutation or 0) > (each.margin or np.inf)
    ]
    detail += (
        f" That was better in {better} of {len(full.folds)} folds. Fold by fold, the difference was "
        f"{gain:+.3f} (95% interval {gain - margin:+.3f} to {gain + margin:+.3f})."
    )
    detail += f" The ranking leans most on {in_series(clear[:3])}." if clear else ""
    if abs(gain) <= margin:
        return Finding(question, "No clear difference", detail)
    if gain < 0:
        return Finding(question, "No, they made it worse", detail, "caution")
    return Finding(question, "Yes" if gain >= SLIGHT_GAIN else "Only slightly", detail, "good")


def paired_gain(one: ModelScore, other: ModelScore) -> tuple[float, float | None]:
    """The mean difference in PR-AUC on the same folds, and the margin of its 95% interval."""
    gains = [first.pr_auc - second.pr_auc for first, second in zip(one.folds, other.folds, strict=True)]
    return float(np.mean(gains)), margin_of_error(gains, len({fold.fold for fold in one.folds}))


def _warned(result: ResultData, code: str) -> bool:
    return any(warning.code == code for warning in result.evaluation.warnings)
