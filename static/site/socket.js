/** A socket to the lab that is opened again whenever it is lost. */

const RETRY_MS = 1500;
// A person may sign in again in another tab, or be given access again.
const RETRY_REFUSED_MS = 10_000;
const LOST = "The lab cannot be reached. This page keeps trying, and catches up when the lab is back.";
const SIGNED_OUT = "You are signed out, so this page has stopped. Reload it to sign in again.";
const NO_RUN = "You cannot see this run any more: its share has ended, or it is in the bin. Ask its owner.";
const NO_ACCESS = "Your access to this has ended, so this page has stopped. Ask an operator.";

/**
 * The lab sends JSON as text. A picture follows the message that describes it.
 * @typedef {object} Handlers
 * @property {(message: any) => void} message
 * @property {(picture: Blob) => void} picture
 * @property {(connected: boolean, words?: string) => void} [connection] why it is lost and what to do, fit to show
 */

/**
 * A browser does not tell why a socket was refused, so the API is asked for the thing that the socket is about.
 * @param {string} path such as "runs/7" or "rigs/3/console"
 */
async function refusalOf(path) {
  const [kind, id] = path.split("/");
  const { status } = await fetch(`/api/v1/${kind}/${id}`).catch(() => ({ status: 0 }));
  if (status === 401) return SIGNED_OUT;
  if (status === 403 || status === 404) return kind === "runs" ? NO_RUN : NO_ACCESS;
  return "";
}

/** @param {string} path below /ws/ @param {Handlers} handlers */
export function keepOpen(path, { message, picture, connection }) {
  /** @type {WebSocket} */
  let socket;
  let ended = false;
  let refusal = "";
  function connect() {
    if (ended) return;
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/${path}`);
    socket.addEventListener("open", () => {
      refusal = "";
      connection?.(true);
    });
    socket.addEventListener("message", ({ data }) =>
      data instanceof Blob ? picture(data) : message(JSON.parse(data)),
    );
    socket.addEventListener("close", ({ reason }) => ended || recover(reason));
  }
  /** @param {string} reason the lab's own, if it gave one */
  async function recover(reason) {
    const tell = () => connection?.(false, refusal || (reason ? `${reason} This page keeps trying.` : LOST));
    setTimeout(connect, refusal ? RETRY_REFUSED_MS : RETRY_MS);
    tell();
    const found = await refusalOf(path);
    if (ended || found === refusal || socket.readyState === WebSocket.OPEN) return;
    refusal = found;
    tell();
  }
  connect();
  return {
    /** Dropped while the link is down, since a late command would move a rig unawares. @param {object} command */
    send(command) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
    },
    close() {
      ended = true;
      socket.close();
    },
  };
}
