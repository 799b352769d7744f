"""What setup.cfg cannot say: the optional C kernel, and model_cards/ as an installed package."""

from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError


class BuildKernel(build_ext):
    """Build with OpenMP threads, or without where the compiler has none, as Apple's clang."""

    def build_extension(self, extension: Extension) -> None:
        try:
            super().build_extension(extension)
        except (CompileError, LinkError):
            extension.extra_compile_args.remove("-fopenmp")
            extension.extra_link_args.remove("-fopenmp")
            super().build_extension(extension)


def kernel_files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("modeling_hit/kernels").glob(pattern))


kernel = Extension(
    "modeling_hit.kernels._outer_cpu",
    sources=kernel_files("*.c"),
    depends=kernel_files("*.h"),
    extra_compile_args=["-O3", "-g0", "-ffp-contract=fast", "-fno-wrapv", "-fopenmp"],
    extra_link_args=["-fopenmp"],
    py_limited_api=True,
    optional=True,
)
sources = find_packages(include=["modeling_*", "evaluate_metrics*", "paradox_hit*"])

setup(
    packages=[*sources, "paradox_hit_models"],
    package_dir={"paradox_hit_models": "model_cards"},
    package_data={
        "": ["*.md", "*.txt", "*.tsv", "*.json", "*.html", "*.css", "*.js", "*.xz", "py.typed"],
        "evaluate_metrics": ["*/*.*"],
        "paradox_hit_models": ["*/*.*"],
    },
    ext_modules=[kernel],
    cmdclass={"build_ext": BuildKernel},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
