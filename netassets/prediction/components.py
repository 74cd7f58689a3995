"""The directions in which training tumours differ most: what is biology, and shared by many patients."""

from dataclasses import dataclass

import numpy as np

from netassets.core.blocks import row_blocks
from netassets.core.storable import stored_as

WIDEST_Z = 3.0  # a wilder value says more of an array than of a tumour
_MOST = 50
# With fewer patients or genes for each component, the components would describe single patients.
_PATIENTS_EACH, _GENES_EACH = 5, 10
_LEAST_OWN_VARIANCE = 0.1


@stored_as("components")
@dataclass(frozen=True, eq=False)
class Components:
    """The first principal components of standardised genes. No patient's place along them is kept."""

    loadings: np.ndarray  # genes x components, float16: each gene's correlation with each component

    @classmethod
    def of(cls, z: np.ndarray) -> "Components":
        """From patients x genes, in standard deviations, which it overwrites."""
        from sklearn.utils.extmath import randomized_svd

        count = max(1, min(_MOST, len(z) // _PATIENTS_EACH, z.shape[1] // _GENES_EACH))
        np.clip(z, -WIDEST_Z, WIDEST_Z, out=z)
        # At equal lengths, no single patient makes a component of their own.
        for block in (z[rows] for rows in row_blocks(*z.shape)):
            block /= np.maximum(np.linalg.norm(block, axis=1, keepdims=True), 1e-6) / np.sqrt(z.shape[1])
        _, strengths, directions = randomized_svd(z, count, n_iter=2, random_state=0)
        return cls((directions.T * strengths / np.sqrt(len(z))).astype(np.float16))

    def damped(self, z: np.ndarray, genes: np.ndarray) -> np.ndarray:
        """Samples x these `genes`, with every component brought down to half the strength of the weakest."""
        directions, strengths, _ = np.linalg.svd(self.loadings[genes].astype(np.float32), full_matrices=False)
        removed = 1 - 0.5 * strengths[-1] / np.maximum(strengths, 1e-12)
        return z - (z @ directions * removed) @ directions.T

    def independent_genes(self, genes: np.ndarray) -> float:
        """How many unrelated genes these are worth (Satterthwaite): about 1 if all rise and fall together."""
        shared = self.loadings[genes].astype(float)
        between_genes = np.sum((shared.T @ shared) ** 2) - np.sum((shared**2).sum(axis=1) ** 2)
        return len(genes) ** 2 / (len(genes) + between_genes)

    def steadiest_mean(self, genes: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, float]:
        """Weights with a sum of 1 under which the mean of `genes` varies least, and its variance.

        This is generalised least squares. `spread` is these genes' standard deviations.
        """
        shared = self.loadings[genes].astype(float)
        own = np.maximum(1 - (shared**2).sum(axis=1), _LEAST_OWN_VARIANCE) * spread**2
        shared *= spread[:, None]
        # Woodbury's identity, so that no matrix is genes x genes.
        scaled = shared / own[:, None]
        inner = np.eye(shared.shape[1]) + shared.T @ scaled
        weights = 1 / own - scaled @ np.linalg.solve(inner, scaled.sum(axis=0))
        return weights / weights.sum(), float(1 / weights.sum())
