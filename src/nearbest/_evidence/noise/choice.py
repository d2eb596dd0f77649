"""The one place where the noise model is chosen."""

from nearbest._evidence.noise.bounded import BernoulliNoise, BoundedNoise
from nearbest._evidence.noise.deterministic import NoNoise
from nearbest._evidence.noise.estimated import EstimatedNoise
from nearbest._evidence.noise.model import NoiseModel
from nearbest._evidence.noise.normal import NormalNoise
from nearbest._evidence.noise.subgaussian import SubGaussianNoise
from nearbest._problem.assumptions import Bernoulli, Bounded, Deterministic, Normal, SubGaussian
from nearbest._problem.problem import Problem

MODELS: dict[type, type[NoiseModel]] = {
    type(None): EstimatedNoise,
    SubGaussian: SubGaussianNoise,
    Bounded: BoundedNoise,
    Bernoulli: BernoulliNoise,
    Normal: NormalNoise,
    Deterministic: NoNoise,
}


def noise_model(problem: Problem) -> NoiseModel:
    return next(model for kind, model in MODELS.items() if isinstance(problem.noise, kind))(problem)
