"""Training and validation curves: the paper's Figure 4."""

from matplotlib.figure import Figure

from hologen.training.recipe import Recipe
from hologen.training.weights import History


def draw_curves(recipe: Recipe, history: History) -> Figure:
    figure = Figure(figsize=(10, 3.8), dpi=100, layout="constrained")
    losses, others = figure.subplots(1, 2)
    points = history.points
    epochs = [point.step / recipe.steps_per_epoch for point in points]
    marker = "." if len(points) < 30 else ""
    losses.plot(epochs, [point.training_loss for point in points], marker=marker, label="training loss")
    for name in points[0].validation:
        axes = losses if name == "loss" else others
        axes.plot(
            epochs, [point.validation[name] for point in points], marker=marker, label=f"validation {name}"
        )
    for axes in (losses, others):
        axes.set_xlabel("epoch")
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend()
    devices = ", then ".join(dict.fromkeys(point.device for point in points))
    figure.suptitle(f"{history.steps:,} of {recipe.steps:,} steps, on {devices}")
    return figure
