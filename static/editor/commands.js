/** Everything that a button or a key can do. A button names its command in `data-command`. */

/**
 * @typedef {object} Command
 * @property {string} [name] for buttons
 * @property {string[]} [keys] such as "Ctrl+Shift+Z". Ctrl stands for ⌘ too
 * @property {string} [help] its line in the list of shortcuts
 * @property {() => unknown} run
 * @property {boolean} [once] a double click, or a press while it is under way, does not run it again
 * @property {() => boolean} [possible]
 * @property {() => boolean} [pressed]
 */

import * as act from "./actions.js";
import { openBackdrop } from "./dialogs/backdrop.js";
import { openHistory, showRunVersion } from "./dialogs/history.js";
import { importFile } from "./dialogs/importing.js";
import { openPattern, openText } from "./dialogs/inserting.js";
import { openPicture } from "./dialogs/picture.js";
import { openDialog } from "./dialogs/proposal.js";
import { openSharing } from "./dialogs/sharing.js";
import { exportSpots, exportTarget } from "./exporting.js";
import { keyFrameCount } from "./model/design.js";
import { copiesOf } from "./model/edits.js";
import { evenlySpaced } from "./model/planes.js";
import * as store from "./model/store.js";
import { downloadPhase } from "./panels/preview.js";
import { balancePictures, scaleToFit } from "./panels/problems.js";
import { run } from "./panels/run.js";
import { playOrStop } from "./panels/timeline.js";
import { loadTheirs, saver } from "./saving/autosave.js";
import { zoomBy } from "./views/viewport.js";

const { state, set } = store;

/** @type {(tool: typeof state.tool, key: string, help: string) => Command} */
const tool = (name, key, help) => ({
  name,
  keys: [key],
  help,
  run: () => set({ tool: name }),
  pressed: () => state.tool === name,
});

/** @type {(name: string, flag: "snap" | "showLimits", key: string, help: string) => Command} */
const toggle = (name, flag, key, help) => ({
  name,
  keys: [key],
  help,
  run: () => set({ [flag]: !state[flag] }),
  pressed: () => state[flag],
});

/** Plain, with Shift and with Alt. @type {(key: string, dx: number, dy: number) => Command[]} */
const arrow = (key, dx, dy) =>
  Object.entries({ "": 1, "Shift+": 10, "Alt+": 0.1 }).map(([held, steps]) => ({
    keys: [held + key],
    run: () => act.nudge(dx * steps * state.grid_um, dy * steps * state.grid_um),
  }));

/** @type {Record<string, Command[]>} */
export const GROUPS = {
  Tools: [
    tool("select", "V", "Select and move"),
    tool("spot", "S", "Add spots"),
    tool("disc", "O", "Add discs, for example on cells"),
    tool("dark", "D", "Draw a dark region"),
    tool("pan", "H", "Pan"),
    { name: "text", keys: ["T"], help: "Insert text", run: openText },
    { name: "pattern", keys: ["L"], help: "Insert a lattice or another pattern", run: openPattern },
    { name: "picture", keys: ["P"], help: "Insert a picture", run: openPicture },
    { name: "backdrop", keys: ["M"], help: "Draw on a microscope image", run: openBackdrop },
    { keys: ["A"], help: "Add a spot at the cursor", run: () => act.addAtCursor("spot") },
    { keys: ["Shift+O"], help: "Add a disc at the cursor", run: () => act.addAtCursor("disc") },
    { keys: ["Shift+D"], help: "Add a dark region at the cursor", run: act.addDarkAtCursor },
    { name: "edit-picture", run: () => openPicture(store.selectedItems().find((item) => item.kind === "picture")) },
  ],
  Selection: [
    { keys: ["N"], help: "Select the next item", run: () => act.stepItem(1, false) },
    { keys: ["B"], help: "Select the previous item", run: () => act.stepItem(-1, false) },
    { keys: ["Shift+N"], help: "Select the next item too", run: () => act.stepItem(1, true) },
    {
      name: "select-plane",
      keys: ["Ctrl+A"],
      help: "Select everything in this plane",
      run: () => act.select(store.activePlane().items),
    },
    {
      name: "select-all",
      keys: ["Shift+A"],
      help: "Select everything in all visible planes",
      run: () => act.select(store.visiblePlanes().flatMap((plane) => plane.items)),
    },
    {
      keys: ["Escape"],
      help: "Clear the selection, or cancel a drag",
      run: () => set({ selection: new Set(), tool: "select" }),
    },
    { keys: ["R"], help: "Turn 15° clockwise", run: () => act.transform({ degrees: 15 }) },
    { keys: ["Shift+R"], help: "Turn 15° anticlockwise", run: () => act.transform({ degrees: -15 }) },
    { keys: ["]"], help: "Scale up", run: () => act.transform({ factor: 1.1 }) },
    { keys: ["["], help: "Scale down", run: () => act.transform({ factor: 1 / 1.1 }) },
    { name: "duplicate", keys: ["Ctrl+D"], help: "Duplicate", run: act.duplicateSelection },
    { name: "delete", keys: ["Delete", "Backspace"], help: "Delete", run: act.deleteSelection },
    { name: "to-discs", run: () => act.convertSelection("disc") },
    { name: "to-spots", run: () => act.convertSelection("spot") },
    ...arrow("ArrowLeft", -1, 0),
    ...arrow("ArrowRight", 1, 0),
    ...arrow("ArrowUp", 0, -1),
    ...arrow("ArrowDown", 0, 1),
  ],
  "Planes and view": [
    { keys: ["PageUp", ","], help: "Go to the previous plane", run: () => act.stepPlane(-1) },
    { keys: ["PageDown", "."], help: "Go to the next plane", run: () => act.stepPlane(1) },
    {
      keys: ["Shift+PageUp"],
      help: "Copy to the previous plane",
      run: () => act.sendSelection(act.neighbour(-1), true),
    },
    { keys: ["Shift+PageDown"], help: "Copy to the next plane", run: () => act.sendSelection(act.neighbour(1), true) },
    { name: "add-plane", keys: ["Shift+P"], help: "Add a plane", run: act.addPlane },
    { name: "copy-plane", run: () => act.addPlane(copiesOf(store.activePlane().items)) },
    { name: "delete-plane", run: act.deletePlane },
    { name: "plane-nearer", run: () => act.reorderPlane(-1), possible: () => Boolean(act.neighbour(-1)) },
    { name: "plane-farther", run: () => act.reorderPlane(1), possible: () => Boolean(act.neighbour(1)) },
    {
      name: "space-evenly",
      run: () => store.commit(evenlySpaced(state.design)),
      possible: () => state.design.planes.length > 2,
    },
    { name: "zoom-in", keys: ["+", "="], help: "Zoom in", run: () => zoomBy(1.5) },
    { name: "zoom-out", keys: ["-"], help: "Zoom out", run: () => zoomBy(1 / 1.5) },
    { name: "fit", keys: ["F"], help: "Show the whole design", run: store.frameAll },
    toggle("snap", "snap", "G", "Snap to the grid"),
    toggle("limits", "showLimits", "Shift+L", "Show the rig's limits"),
  ],
  Moves: [
    { name: "add-key-frame", keys: ["K"], help: "Add a key frame after this one", run: act.addKeyFrame },
    { name: "delete-key-frame", run: act.deleteKeyFrame },
    { keys: ["<"], help: "Go to the previous key frame", run: () => act.stepKeyFrame(-1) },
    { keys: [">"], help: "Go to the next key frame", run: () => act.stepKeyFrame(1) },
    {
      name: "play",
      keys: ["Shift+K"],
      help: "Play the move, or stop it",
      run: playOrStop,
      possible: () => keyFrameCount(state.design) > 1,
    },
  ],
  Design: [
    { name: "undo", keys: ["Ctrl+Z"], help: "Undo", run: store.undo, possible: store.canUndo },
    { name: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], help: "Redo", run: store.redo, possible: store.canRedo },
    { name: "import", keys: ["I"], help: "Import a file", run: importFile },
    { keys: ["Ctrl+S"], help: "Save now", run: () => saver.save() },
    { name: "run", keys: ["Ctrl+Enter"], help: "Run", run, once: true },
    { name: "shortcuts", keys: ["?"], help: "Show the shortcuts", run: () => openDialog("#shortcuts") },
    { name: "examples", run: () => openDialog("#examples") },
    { name: "history", run: openHistory, once: true },
    { name: "run-version", run: showRunVersion, once: true },
    { name: "share", run: openSharing },
    { name: "save-copy", run: () => saver.saveAsCopy(), once: true },
    { name: "keep-mine", run: () => saver.keepMine(), once: true },
    { name: "load-theirs", run: loadTheirs, once: true },
    { name: "export-target", run: exportTarget },
    { name: "export-spots", run: exportSpots },
    { name: "phase", run: downloadPhase },
    { name: "scale-to-fit", run: scaleToFit },
    { name: "balance", run: balancePictures },
  ],
};
