// What each file holds: a first guess, which the user sees and can change.

export const ROLES = [
  ["edges", "Links"],
  ["traits", "Traits or species list"],
  ["layers", "Links of one time layer"],
  ["absences", "Absences (known non-links)"],
  ["effort", "Sampling effort"],
  ["similarity", "Similarity or distance matrix"],
  ["tree", "Phylogeny"],
  ["pair_traits", "Values for pairs, such as overlap"],
  ["pairs", "The only pairs to rank"],
  ["workbook", "Links and traits, on two sheets"],
];

const BY_NAME = [
  ["absences", /absen|forbidden|non.?links/i],
  ["effort", /effort/i],
  ["tree", /\.(nwk|newick|nex|nexus|tre|tree)$/i],
  ["similarity", /similar|distance/i],
  ["pair_traits", /overlap|pair.?trait/i],
  ["traits", /trait|attribute/i],
  ["edges", /link|edge|interaction|matrix|diet/i],
  ["traits", /node|species|taxa/i],
];
const END = /^(resource|consumer|prey|predator|source|target|from|to|plant|pollinator|host|parasite)s?$/i;

function evidentRole({ file, rows }) {
  const [named] = BY_NAME.find(([, pattern]) => pattern.test(file.name)) ?? [];
  if (/^(#nexus|\(+[^()]*$)/i.test(rows[0]?.[0] ?? "")) return "tree";
  if (rows[0]?.includes("expected_links")) return "edges";
  const namesBothEnds = rows[0]?.filter((heading) => END.test(heading)).length > 1;
  if (!namesBothEnds && rows[0]?.some((heading) => /^effort$/i.test(heading))) return "effort";
  return namesBothEnds && !["absences", "pair_traits"].includes(named) ? "edges" : named;
}

/** Files of one series differ only in their numbers, or have the same headings. */
function alike(one, other) {
  const pattern = ({ file }) => file.name.replace(/\d+/g, "0");
  return (
    pattern(one) === pattern(other) || (one.rows.length > 0 && String(one.rows[0]) === String(other.rows[0]))
  );
}

/** Gives a role to each of `entries` that has none. */
export function guessRoles(entries) {
  const fresh = entries.filter(({ role }) => !role);
  for (const entry of fresh) entry.role = evidentRole(entry);
  const holdsLinks = ({ role }) => role === "edges" || role === "layers";
  for (const entry of fresh.filter(({ role }) => !role)) {
    const links = entries.filter(holdsLinks);
    entry.role = !links.length || links.some((each) => alike(each, entry)) ? "edges" : "traits";
  }
  // Only numbers in the names give an order. Without them the user must say that these are layers.
  const series = entries.filter(holdsLinks);
  const numbered = series.every((each) => /\d/.test(each.file.name) && alike(each, series[0]));
  if (series.length > 1 && numbered && fresh.some(holdsLinks)) {
    for (const entry of series) entry.role = "layers";
  }
}
