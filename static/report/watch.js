/** Follows a run over its socket. Each connection starts with a snapshot, so a lost one misses nothing. */

export const FINAL = ["done", "failed", "cancelled"];
const RETRY_MS = 1500;

/**
 * @typedef {object} Handlers
 * @property {(message: any) => void} state a snapshot or a change of state
 * @property {(message: any) => void} [progress]
 * @property {(plane: number, picture: Blob) => void} [plane]
 * @property {(connected: boolean) => void} [connection]
 */

/**
 * @param {number} id
 * @param {Handlers} handlers
 */
export function watchRun(id, handlers) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/runs/${id}`);
  let plane = 0;
  let ended = false;
  socket.addEventListener("open", () => handlers.connection?.(true));
  socket.addEventListener("message", ({ data }) => {
    if (data instanceof Blob) {
      handlers.plane?.(plane, data);
      return;
    }
    const message = JSON.parse(data);
    if (message.type === "plane") {
      plane = message.plane;
    } else if (message.type === "progress") {
      handlers.progress?.(message);
    } else {
      ended = FINAL.includes(message.state);
      handlers.state(message);
      if (ended) socket.close();
    }
  });
  socket.addEventListener("close", () => {
    if (ended) return;
    handlers.connection?.(false);
    setTimeout(() => watchRun(id, handlers), RETRY_MS);
  });
}
