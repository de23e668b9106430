/** Both views draw light on black, in either theme. views.css repeats these for the legend. */
export const COLOURS = {
  ground: "#0a0d0c",
  ruler: "#141917",
  grid: "#151b19",
  gridMajor: "#222b27",
  frame: "#46524d",
  label: "#9aa6a0",
  spot: "#4ade9b",
  ghost: "#24503d",
  distant: "#2f9e6d",
  selected: "#ffffff",
  selectedGhost: "#6d7773",
  problem: "#ff7a6e",
  dark: "#a394e8",
  reach: "#75827c",
  camera: "#5fa8e8",
  zero: "#f2c063",
};
