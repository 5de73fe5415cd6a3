"""The Spack recipe, for Spack 1.0 or later. It builds the main branch of the checkout that holds it.

From the checkout's root:

    spack repo create ~/spack-local local
    mkdir -p ~/spack-local/spack_repo/local/packages/tessera
    ln -s "$PWD/packaging/spack/package.py" ~/spack-local/spack_repo/local/packages/tessera/
    spack repo add ~/spack-local/spack_repo/local
    spack install tessera +cuda cuda_arch=90
"""

from pathlib import Path

from spack.package import EnvironmentModifications, conflicts, depends_on, license, resource, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

STARPU_TARBALL = "starpu-1.4.7.tar.gz"


class Tessera(CMakePackage, CudaPackage):  # type: ignore[misc]  # mypy runs without Spack
    """Dense and structured matrix factorizations on GPUs and clusters: the libraries."""

    git = Path(__file__).resolve().parents[2].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran module")
    variant("nccl", default=True, when="+cuda", description="Move tiles between GPUs with NCCL")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("python@3.11:", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("gmake", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("py-pip", type="build")  # fetches ducc0, unless TESSERA_DUCC0_TARBALL names a copy

    depends_on("mpi@3:")
    depends_on("hwloc@2:")
    depends_on("openblas~ilp64")
    depends_on("fmt@9:+pic")
    depends_on("zlib-api")
    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl@2.28:", when="+nccl")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPUs' compute capability, 80 or more")

    # Spack's own StarPU lacks our patch and our limits, so scripts/install-starpu builds this one.
    resource(
        name="starpu",
        url=f"https://files.inria.fr/starpu/starpu-1.4.7/{STARPU_TARBALL}",
        sha256="1eb3df551089153fe6e0b172ad95118434b4a81ea9eaa5a2c38725d0db53b13e",
        expand=False,
        placement="starpu",
    )

    def patch(self) -> None:
        # Spack's OpenBLAS contains LAPACKE, but has no pkg-config file for it.
        Path("lapacke.pc").write_text("Name: lapacke\nDescription: LAPACKE\nVersion: 3\nRequires: openblas\n")

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        source = Path(self.stage.source_path)
        env.append_path("PKG_CONFIG_PATH", str(source))
        env.set("TESSERA_CACHE", str(source / "cache"))
        env.set("TESSERA_STARPU_TARBALL", str(source / "starpu" / STARPU_TARBALL))

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("TESSERA_PROGRAMS", False),  # their tests need RapidCheck
            self.define_from_variant("TESSERA_FORTRAN", "fortran"),
            self.define_from_variant("TESSERA_CUDA", "cuda"),
            self.define("TESSERA_NCCL", self.spec.satisfies("+nccl")),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
