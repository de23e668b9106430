/** Follows a run over its socket. Each connection starts with a snapshot, so a lost one misses nothing. */

import { keepOpen } from "./socket.js";

export const FINAL = ["done", "failed", "cancelled"];

/**
 * @typedef {object} Handlers
 * @property {(message: any) => void} state a snapshot or a change of state
 * @property {(message: any) => void} [progress]
 * @property {(plane: number, picture: Blob) => void} [plane]
 * @property {(connected: boolean, words?: string) => void} [connection]
 */

/** @param {number} id @param {Handlers} handlers */
export function watchRun(id, handlers) {
  let plane = 0;
  const link = keepOpen(`runs/${id}`, {
    connection: handlers.connection,
    picture: (picture) => handlers.plane?.(plane, picture),
    message(message) {
      if (message.type === "plane") plane = message.plane;
      else if (message.type === "progress") handlers.progress?.(message);
      else {
        if (FINAL.includes(message.state)) link.close();
        handlers.state(message);
      }
    },
  });
}
