// How far to trust the ranking: the service's verdict, and the three figures behind it.
import { h } from "../lib/dom.js";
import { about, auc, percent, whole } from "../lib/format.js";
import { isForecast } from "../lib/words.js";
import { warnings } from "../parts/notices.js";
import { statistic } from "../parts/panel.js";
import { bar } from "../parts/table.js";

export function verdict(job, evaluation) {
  const { full } = evaluation.models;
  const doubts = [
    ...evaluation.warnings,
    ...job.network.warnings.filter(({ code }) => MISLEADING.includes(code)),
  ];
  const findings = h("section.statistics", { ariaLabel: "Verdict" }, job.result.verdict.map(finding));
  if (!full) return [findings, warnings(doubts)];
  const link = isForecast(job) ? "link that came next" : "hidden link";
  const times = full.pr_auc / full.pr_auc_chance;
  return [
    findings,
    h(
      "div.statistics",
      topOfRanking(full, isForecast(job)),
      againstChance(
        "ROC-AUC",
        full.roc_auc,
        full.roc_auc_chance,
        `A ${link} ranked above an unlinked pair ${percent(full.roc_auc)} of the time.`,
      ),
      againstChance(
        "PR-AUC",
        full.pr_auc,
        full.pr_auc_chance,
        `How rich in links the top of the ranking was: ${about(times)} times chance.`,
      ),
    ),
    warnings(doubts),
  ];
}

// Warnings about the reading that change what the result means. The rest are shown with the data.
const MISLEADING = ["direction_assumed", "all_links_mutual"];

function finding({ question, answer, detail, tone }) {
  const card = tone === "caution" ? "div.card.statistic.caution" : "div.card.statistic";
  return h(card, h("h2", question), h("p.answer", answer), h("p.quiet", detail));
}

function againstChance(label, value, chance, meaning) {
  const beside = h("small", `chance ${chance === 0.5 ? chance : auc(chance)}`);
  return statistic(label, [auc(value), " ", beside], bar(value, { mark: chance }), h("p.quiet", meaning));
}

function topOfRanking({ precision_at, pr_auc_chance }, forecast) {
  const count = [20, 10].find((each) => each in precision_at);
  if (!count) return null;
  const [found, byChance] = [Number((precision_at[count] * count).toFixed(1)), about(pr_auc_chance * count)];
  return statistic(
    `Found in the top ${whole(count)}`,
    [found, " ", h("small", `chance ${byChance}`)],
    bar(precision_at[count], { mark: pr_auc_chance }),
    h(
      "p.quiet",
      forecast
        ? `In a test on the last layer, this many of the top ${count} came true.`
        : `In tests with known links hidden, this many of the top ${count} were those links. Others may be real too.`,
    ),
  );
}
