// Asks whether the ledger has grown, and has the view on the page catch up.
import { get } from "./api.js";

const pollMs = 1500;
/** A view that is slow to catch up is asked less often, so that it takes at most a fifth of the time. */
const restPerWork = 4;

const toggle = /** @type {HTMLElement} */ (document.querySelector("#live"));
const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));

/** @type {(error?: unknown) => void} says why the page is behind, or that it no longer is */
export function report(error) {
  const text = error instanceof Error ? error.message.replaceAll("`", "") : "";
  if (notice.textContent !== text) notice.textContent = text;
  toggle.classList.toggle("lost", !!text);
}

/**
 * @param {(pulse: string) => Promise<void>} catchUp
 * @returns {Promise<never>}
 */
export async function follow(catchUp) {
  let paused = false;
  toggle.addEventListener("click", () => {
    paused = toggle.classList.toggle("paused");
    toggle.textContent = paused ? "Paused" : "Live";
  });
  for (let took = 0; ; ) {
    await new Promise((resume) => setTimeout(resume, Math.max(pollMs, took * restPerWork)));
    const started = performance.now();
    if (!paused && !document.hidden) await get("pulse").then(catchUp).then(() => report(), report);
    took = performance.now() - started;
  }
}
