"""A machine to compile for, and LLVM's work: optimising and writing an object."""

import itertools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str
    pointer_size: int = 8


WEB = Target(
    "wasm32-unknown-unknown", "generic", "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext", 4
)


# What a released wheel has the engine ready for.
DESKTOPS = (
    *(
        Target(f"x86_64-{system}", f"x86-64-{level}", "")
        for system in ("unknown-linux-gnu", "pc-windows-msvc")
        for level in ("v2", "v3")
    ),
    Target("aarch64-unknown-linux-gnu", "generic", "+neon"),
    Target("arm64-apple-darwin", "apple-m1", "+neon"),
)
IS_OPTIMISED = "1"  # A spelling of `true` that nothing else has, so that a draft can change it.
_library_numbers = itertools.count()


def llvm() -> Any:
    from llvmlite import binding

    return binding


@cache
def host() -> Target:
    """Return this machine, with every instruction that it has."""
    binding = llvm()
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # Some systems do not say, and the CPU's name then implies them.
        features = ""
    return Target(binding.get_process_triple(), binding.get_host_cpu_name(), features)


def baseline(target: Target) -> Target:
    """Return the family of machines that shares one build of the engine with a target."""
    processor, _, system = target.triple.partition("-")
    if processor == "x86_64":
        has_avx2 = target.cpu == "x86-64-v3" or {"+avx2", "+bmi2", "+fma", "+movbe"} <= set(
            target.features.split(",")
        )
        return Target(_family(processor, system), "x86-64-v3" if has_avx2 else "x86-64-v2", "")
    if processor in ("aarch64", "arm64"):
        return Target(
            _family(processor, system), "apple-m1" if "apple" in system else "generic", "+neon"
        )
    return target


def _family(processor: str, system: str) -> str:
    """Leave out what differs between machines that run the same code, such as a version."""
    return f"{processor}-{'apple-darwin' if 'apple' in system else system}"


def for_shared_library(target: Target) -> Target:
    """Return the target whose objects the system's linker takes. On Windows, the JIT's are ELF."""
    return replace(target, triple=f"{target.triple}-coff") if "windows" in target.triple else target


def optimisation_level() -> int:
    return int(os.environ.get("TIDEMILL_OPT", "2"))


@cache
def machine(target: Target, draft: bool = False) -> Any:
    binding = llvm()
    if draft:
        _prefer_fast_selection()
    if target.triple.split("-")[0] == binding.get_process_triple().split("-")[0]:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
    else:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
    # JITLink routes far references through stubs. Windows has the older linker, which does not.
    far = "windows" in target.triple and not target.triple.endswith("-coff")
    triple = target.triple + "-elf" * (far and os.name != "nt")  # On Windows, llvmlite adds it.
    return binding.Target.from_triple(triple).create_target_machine(
        cpu=target.cpu,
        features=target.features,
        opt=0 if draft else optimisation_level(),
        reloc="static" if far or target == WEB else "pic",
        codemodel="jitdefault" if far else "default",
    )


@cache
def _prefer_fast_selection() -> None:
    """Unoptimised code for ARM64 is otherwise made by GlobalISel, which takes far longer."""
    llvm().set_option("tidemill", "--global-isel=0")


@cache
def jit() -> Any:
    """Return what links objects into this process."""
    return llvm().create_lljit_compiler(machine(host()), use_jit_link=sys.platform != "win32")


def library_name() -> str:
    """Return a name that nothing in the `jit` has yet."""
    return f"tidemill{next(_library_numbers)}"


def _parse(text: str, target: Target) -> Any:
    binding = llvm()
    layout = f'target datalayout = "{machine(target).target_data}"\n'
    module = binding.parse_assembly(layout + text, binding.create_context())
    if os.environ.get("TIDEMILL_CHECKED") == "1":
        module.verify()
    return module


def rewritten(module: Any, rewrite: Callable[[str], str]) -> Any:
    """Edit one of LLVM's modules as text, since llvmlite cannot change its instructions."""
    binding, text = llvm(), str(module)
    changed = rewrite(text)
    return module if changed == text else binding.parse_assembly(changed, binding.create_context())


def as_drafted(text: str) -> str:
    """Cut out the blocks that only optimised code runs, which spares LLVM parsing them.

    They lie between the test and its other label. Any that return are named by a `phi`, and stay.
    """
    first, *tests = text.split(f"\nbr i1 {IS_OPTIMISED}, ")
    kept = [first]
    for rest in tests:
        other = rest[: rest.index("\n")].rpartition("%")[2]
        end = rest.find(f"\n{other}:\n")
        is_cut = end >= 0 and rest.find("label %exit", 0, end) < 0
        kept.append(f"\nbr label %{other}{rest[end:]}" if is_cut else f"\nbr i1 false, {rest}")
    return "".join(kept)


def tidy(text: str, target: Target) -> Any:
    """Parse IR, and run only the passes that save the code generator more than they cost."""
    text = as_drafted(text)
    # The fast instruction selector gives up on returning a flag that is not widened.
    for linkage in ("internal", "dso_local"):
        text = text.replace(f"\ndefine {linkage} i1 ", f"\ndefine {linkage} zeroext i1 ")
    binding, module = llvm(), _parse(text, target)
    passes = binding.create_new_module_pass_manager()
    passes.add_simplify_cfg_pass()
    passes.add_merge_functions_pass()
    passes.add_sroa_pass()
    passes.add_dead_code_elimination_pass()
    passes.add_global_dead_code_eliminate_pass()
    tuning = binding.create_pipeline_tuning_options(speed_level=0)
    passes.run(module, binding.create_pass_builder(machine(target, True), tuning))
    return module


def optimise(text: str, target: Target) -> Any:
    """Parse and optimise IR, and return LLVM's module."""
    binding, module = llvm(), _parse(text, target)
    tuning = binding.create_pipeline_tuning_options(speed_level=optimisation_level())
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = True
    builder = binding.create_pass_builder(machine(target), tuning)
    builder.getModulePassManager().run(module, builder)
    return module
