// A study's terms and figures in words.
import { h } from "../lib/dom.js";
import { capitalised, signed } from "../lib/format.js";

export const METRICS = { roc_auc: "ROC-AUC", pr_auc: "PR-AUC" };

export function modelNames(scores) {
  return {
    structure: "Links alone",
    traits: "Traits alone",
    full: scores.some(({ model }) => model === "traits") ? "Links and traits" : "The full model",
  };
}

/** A property of a trait is written `statistic:trait`, and the trait's name is the user's. */
export function propertyInWords(property) {
  const [statistic, trait] = property.split(/:(.*)/s);
  const words = {
    log_nodes: "Number of nodes (log)",
    missing: "Share missing",
    min: "Smallest",
    max: "Largest",
  };
  const spelled = statistic.replace(/_(in|out)_(in|out)$/, " ($1, $2)").replaceAll("_", " ");
  return [words[statistic] ?? capitalised(spelled), trait && `: ${trait}`];
}

export const range = ([low, high], decimals) =>
  h("span.hint.wraps", `${signed(low, decimals)} to ${signed(high, decimals)}`);

export const pValue = (p) => h(p < 0.05 ? "strong" : "span", p < 0.001 ? "<0.001" : p.toFixed(3));
