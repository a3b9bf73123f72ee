// What to call things, so that a food web has species and consumers and other networks do not.
import { counted } from "./format.js";

const ROLES = /^[^.]*? links? from (\w+) to (\w+)\./;

/** The read-back's first sentence names the roles that the file's headings gave. */
export function wordsFor({ summary, kind, feeding }) {
  const [, ...named] = ROLES.exec(summary) ?? [null, "source", "target"];
  const [source, target] = feeding && named[0] === "source" ? ["resource", "consumer"] : named;
  const [node, nodes] = source !== "source" ? ["species", "species"] : ["node", "nodes"];
  if (kind === "undirected") return { node, nodes, source: node, target: "partner", verb: "with" };
  return { node, nodes, source, target, verb: feeding ? "eaten by" : "to" };
}

export function sizeOf(network) {
  const { node, nodes } = wordsFor(network);
  return [
    counted(network.nodes, node, nodes),
    counted(network.links, "link"),
    network.traits.length && counted(network.traits.length, "trait"),
    network.layers.length && counted(network.layers.length, "layer"),
  ].filter(Boolean);
}

export const isForecast = ({ network, options }) => network.layers.length > 0 && options.predict !== "last";

export const isUnfinished = ({ status }) => status === "queued" || status === "running";

export const MODELS = {
  full: "The model that made the ranking",
  structure: "Links alone",
  traits: "Traits alone",
};

const FAMILIES = {
  centrality: "How well connected each one is",
  ensemble: "Further models of time",
  history: "Links in earlier layers",
  "low rank": "Broad patterns in the network",
  "nearest neighbours": "Links of the closest look-alikes",
  neighbourhood: "Shared partners",
  niche: "Fit to the partners’ traits",
  paths: "Indirect routes between the two",
  references: "Lessons from other networks",
  regression: "Links of similar pairs",
  sampling: "How often, and where, each was seen",
  "side information": "Relatives, look-alikes and values for pairs",
  traits: "Traits of the two",
  "whole network": "Shape of the whole network",
};

export const familyInWords = (family) => FAMILIES[family] ?? family;
