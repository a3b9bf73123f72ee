// Numbers and times as people read them. The service's sentences are in English, so these are too.

const LOCALE = "en-GB";
const NONE = "–";

export const whole = (number) => number.toLocaleString(LOCALE, { maximumFractionDigits: 0 });

export const counted = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;

/** An expected count, which need not be whole. */
export const about = (number) =>
  number >= 9.95 ? whole(number) : number >= 0.1 ? number.toFixed(1) : share(number);

/** From 0 to 1. Rounding never turns "nearly" into "certainly", or "rarely" into "never". */
export function share(number, decimals = 2) {
  if (number == null) return NONE;
  if (number > 0 && number < 1e-4) return "<0.0001";
  if (number > 0 && number < 0.1) return number.toPrecision(2);
  const text = number.toFixed(decimals);
  return number < 1 && Number(text) === 1 ? `>0.${"9".repeat(decimals)}` : text;
}

export const auc = (number) => share(number, 3);

export function percent(number) {
  if (number > 0 && number < 0.005) return "<1%";
  return number < 1 && number >= 0.995 ? ">99%" : `${Math.round(100 * number)}%`;
}

export function signed(number, decimals = 2) {
  if (number == null) return NONE;
  const size = Math.abs(number).toFixed(decimals);
  return Number(size) ? `${number < 0 ? "−" : "+"}${size}` : size;
}

export const significant = (number) =>
  number == null ? NONE : number.toLocaleString(LOCALE, { maximumSignificantDigits: 3 }).replace("-", "−");

export function fileSize(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const moment = (time) =>
  new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
