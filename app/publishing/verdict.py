"""What a reader must know first, in plain words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from linkcast_app.publishing.dossier import TOP, Dossier
from linkcast_app.publishing.text import figure, percent
from linkcast_schemas.evaluation import ModelScore

SLIGHT_GAIN = 0.01
OVERPROMISE = 1.25
FAR_FEWER = 0.5


@dataclass(frozen=True)
class Finding:
    question: str
    answer: str
    grounds: str
    tone: Literal["good", "plain", "caution"] = "plain"


def verdict(dossier: Dossier) -> list[Finding]:
    trusted = trust(dossier)
    return [expectation(dossier, trusted.tone != "good"), trusted, traits_gain(dossier)]


def expectation(dossier: Dossier, doubted: bool) -> Finding:
    scores, layers = dossier.links["score"].head(TOP), dossier.network.layers
    top = f"the top {len(scores)}" if dossier.links.height > TOP else f"the {len(scores)} ranked"
    question = f"How many of {top} {'will be linked next' if dossier.is_forecast else 'are real'}?"
    tested, overpromised = _held_out(dossier)
    if dossier.meaning == "vote":
        grounds = (
            "With method=paper a score is a forest's vote, and not a probability, so it promises nothing."
        )
        return Finding(question, "The scores cannot say", f"{grounds} {tested}")
    if dossier.meaning == "missing_link":
        among = f"the real links of {layers[-1].label}" if layers else "real links"
        assumed = (
            f"{percent(dossier.options.missing_fraction)} of {among} went unobserved. That share "
            "(missing_fraction) is an assumption that the data cannot check. If less was missed, "
            f"expect fewer.{_shortfall(dossier)}"
        )
    elif layers:
        assumed = "the next layer follows from its past, and is sampled, as the earlier ones were."
    else:
        assumed = "this network is like its references, and is sampled as they were."
    expected = float(scores.sum())
    answer = f"About {round(expected)}" if expected >= 0.5 else "Probably none"
    if expected >= 0.5 and (overpromised or doubted):
        answer += ", but perhaps fewer" if overpromised else ", but that is uncertain"
    grounds = f"Their scores add up to {expected:.1f}, if {assumed} {tested}"
    return Finding(question, answer, grounds, "caution" if overpromised or doubted else "plain")


def _shortfall(dossier: Dossier) -> str:
    """Scores level off, so where few unlinked pairs look like links they cannot hold the assumed share."""
    network, share = dossier.network, dossier.options.missing_fraction
    observed = len(network.layers[-1].links if network.layers else network.links)
    implied, total = observed * share / (1 - share), float(dossier.links["score"].sum())
    if dossier.links.height < dossier.candidates or implied < 2 or total >= FAR_FEWER * implied:
        return ""
    return (
        f" That share would mean {implied:,.0f} missing links, but the scores of all candidates add up to "
        f"only {total:,.1f}: either less was missed, or what was missed is unlike the observed links."
    )


def _held_out(dossier: Dossier) -> tuple[str, bool]:
    """What the test found at the top, and whether its scores had promised clearly more."""
    full = dossier.full
    counts = [int(count) for count in full.precision_at if int(count) <= TOP] if full else []
    if not full or not counts:
        return "There is no test to compare with.", False
    count = max(counts)
    found, hidden = count * full.precision_at[str(count)], np.mean([fold.hidden_links for fold in full.folds])
    if dossier.is_forecast:
        sentence = f"In the backtest on the last layer, {found:.3g} of the top {count} were linked"
    else:
        where = " of a reference" if _warned(dossier, "tested_on_references") else ""
        sentence = (
            f"In tests with about {hidden:,.0f} links{where} hidden at a time, {found:.1f} "
            f"of the top {count} were hidden links on average"
        )
    promised = count * full.promised_at.get(str(count), 0)
    sentence += f", where the scores promised {promised:.1f}." if full.promised_at else "."
    if dossier.network.requested is not None:
        sentence += " Those tests ranked every candidate, and not only your pairs."
    return sentence, promised > max(OVERPROMISE * found, found + 1)


def trust(dossier: Dossier) -> Finding:
    question, full = "Can the ranking be trusted?", dossier.full
    if not full:
        causes = [
            each.message for each in dossier.evaluation.warnings if each.code in ("no_backtest", "no_test")
        ]
        grounds = " ".join(causes) or "The job was run with folds=0. Run it again without that to find out."
        return Finding(question, "It was not tested", grounds, "caution")
    tested = sum(fold.hidden_links for fold in full.folds if fold.repeat == 1)
    redrawn = dossier.options.missingness != "uniform" and not _warned(dossier, "tested_on_references")
    grounds = (
        f"On {tested:,} held-out links{' (counted once for each fold that hid them)' * redrawn}, "
        f"ROC-AUC was {figure(full.roc_auc)} (chance is 0.5) and PR-AUC "
        f"{figure(full.pr_auc)} (chance is {figure(full.pr_auc_chance)})."
    )
    if best := max(dossier.evaluation.baselines.values(), key=lambda each: each.pr_auc, default=None):
        grounds += f" The best baseline, “{best.label}”, reached a PR-AUC of {figure(best.pr_auc)}."
    small = "The last layer" if dossier.network.layers else "The network"
    doubts = {
        "tested_on_references": ("Tested only on other networks", "Those links were the references'."),
        "few_links": (f"{small} is too small to tell", "So few links make these figures rough."),
        "near_chance": ("Not clearly better than chance", "Do not rely on it."),
        "baseline_ahead": ("A simple rule did better", ""),
    }
    if found := [doubt for code, doubt in doubts.items() if _warned(dossier, code)]:
        return Finding(
            question, found[0][0], " ".join([grounds, *(why for _, why in found)]).strip(), "caution"
        )
    return Finding(question, "Clearly better than chance", grounds, "good")


def traits_gain(dossier: Dossier) -> Finding:
    question, full, structure = "Did traits help?", dossier.full, dossier.evaluation.models.get("structure")
    if not dossier.readback.traits:
        return Finding(
            question, "There were no traits", "Send traits, such as body mass, to have that tested."
        )
    if dossier.is_species_list:
        links = "so few" if dossier.network.links else "no"
        grounds = f"With {links} links, the ranking rests on traits alone."
        return Finding(question, "They are all there is", grounds)
    if not full or not structure:
        return Finding(question, "It was not tested", "This job did not evaluate a model without traits.")
    gain, margin = paired_gain(full, structure)
    grounds = f"PR-AUC was {figure(full.pr_auc)} with traits and {figure(structure.pr_auc)} without."
    if _warned(dossier, "tested_on_references"):
        grounds = f"On the references, {grounds}"
    if margin is None:
        return Finding(
            question, "One test cannot tell", f"{grounds} There is no second fold to show the noise."
        )
    better = sum(one.pr_auc > other.pr_auc for one, other in zip(full.folds, structure.folds, strict=True))
    grounds += (
        f" Traits did better in {better} of {len(full.folds)} folds. Fold by fold, the difference was "
        f"{gain:+.3f} (95% interval {gain - margin:+.3f} to {gain + margin:+.3f})."
    )
    if abs(gain) <= margin:
        return Finding(question, "No clear difference", grounds)
    if gain < 0:
        return Finding(question, "No, they made it worse", grounds, "caution")
    return Finding(question, "Yes" if gain >= SLIGHT_GAIN else "Only slightly", grounds, "good")


def paired_gain(one: ModelScore, other: ModelScore) -> tuple[float, float | None]:
    """The mean difference in PR-AUC on the same folds, and the margin of its 95% interval."""
    gains = [first.pr_auc - second.pr_auc for first, second in zip(one.folds, other.folds, strict=True)]
    folds = len({fold.fold for fold in one.folds})
    if folds < 2:
        return float(np.mean(gains)), None
    # Folds train on mostly the same links, so they differ less than independent tests would.
    variance = np.var(gains, ddof=1) * (1 / folds + 1 / (folds - 1))
    return float(np.mean(gains)), float(stdtrit(folds - 1, 0.975) * np.sqrt(variance))


def _warned(dossier: Dossier, code: str) -> bool:
    return any(warning.code == code for warning in dossier.evaluation.warnings)
