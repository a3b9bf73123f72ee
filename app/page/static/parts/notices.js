// Warnings and errors, in the service's own words.
import { h } from "../lib/dom.js";

export function failure(error, ...more) {
  return h("div.notice.error", { role: "alert" }, h("p", error.message), more);
}

/** `extra` may add something to each, such as a way to settle it. */
export function warnings(notices, extra = () => null) {
  return (
    notices.length > 0 &&
    h(
      "ul.notice.warning",
      { ariaLabel: "Warnings" },
      notices.map((notice) => h("li", h("p", notice.message), extra(notice))),
    )
  );
}

export function badge(status) {
  const words = {
    queued: "Waiting",
    running: "Running",
    succeeded: "Done",
    finished: "Done",
    failed: "Failed",
    cancelled: "Cancelled",
  };
  return h(`span.badge.${status}`, words[status]);
}
