"""Drivers that look at what autograd did in a mini-batch network."""

from typing import Any


def network_gradients(
    namespace: dict[str, Any], X: Any, blocks: Any, batch_size: int, weights: list[Any]
) -> Any:
    """The gradients with respect to X and to each weight."""
    from course.tensor_judging import gradients_of

    def network(X: Any, *weights: Any) -> Any:
        return namespace["sage_forward"](X, blocks, batch_size, list(weights))

    leaves = {"X": X} | {f"weights[{layer}]": W for layer, W in enumerate(weights)}
    return gradients_of({"network": network}, "network", list(leaves), **leaves)


def two_steps(namespace: dict[str, Any], weights: list[Any], lr: float, **batch: Any) -> Any:
    """The second step's result, when it is given the weights that the first returned."""
    from gnnlab.kit.failures import Failure, Kind

    for _ in range(2):
        loss, weights = namespace["train_step"](*batch.values(), weights, lr)
        for name, values in {"loss": [loss], "new_weights": weights}.items():
            if any(getattr(value, "grad_fn", None) for value in values):
                raise Failure(Kind.PROPERTY, f"`{name}` still carries autograd history.")
    return loss, list(weights)


def inference_with_leaves(namespace: dict[str, Any], **inputs: Any) -> Any:
    """The outputs, from weights that require gradients."""
    from gnnlab.kit.failures import Failure, Kind

    for W in inputs["weights"]:
        W.requires_grad_()
    result = namespace["infer_layerwise"](*inputs.values())
    if getattr(result, "grad_fn", None):
        raise Failure(Kind.PROPERTY, "The result still carries autograd history.")
    return result
