// Follows a job's server-sent events. `EventSource` cannot send a key, so they are read from `fetch`.
import { request } from "./api.js";

const RETRY_MILLISECONDS = 2000;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Returns once the job has ended or is gone, or the signal aborts. It outlasts a restart of the service. */
export async function followJob(id, { signal, onProgress, onInterrupted }) {
  while (!signal.aborted) {
    try {
      for await (const { event, data } of eventsOf(await request(`jobs/${id}/events`, { signal }))) {
        if (event !== "progress") return;
        onProgress(JSON.parse(data));
      }
    } catch (error) {
      if (error.status === 404 || signal.aborted) return;
    }
    onInterrupted();
    await pause(RETRY_MILLISECONDS);
  }
}

async function* eventsOf(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
      if (fields.event) yield fields;
    }
  }
}
