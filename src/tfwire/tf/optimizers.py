"""Options for rewriting a graph before it runs."""

from __future__ import annotations

from enum import IntEnum

from .._kinds import (
    BOOL,
    INT32,
    INT64,
    STRING,
)
from .._message import Message, field, mapping, message, repeated
from .node import AttrValue


@message("tensorflow.VerifierConfig")
class VerifierConfig(Message):
    """Whether to check a graph as it is rewritten, and for how long."""

    class Toggle(IntEnum):
        """Whether a check runs."""

        DEFAULT = 0
        ON = 1
        OFF = 2

    verification_timeout_in_ms: int = field(1, INT64)
    structure_verifier: VerifierConfig.Toggle | int = field(2, Toggle)


@message("tensorflow.AutoParallelOptions")
class AutoParallelOptions(Message):
    """Whether to replicate a graph unasked, and how many times."""

    enable: bool = field(1, BOOL)
    num_replicas: int = field(2, INT32)


@message("tensorflow.ScopedAllocatorOptions")
class ScopedAllocatorOptions(Message):
    """The ops whose buffers may be allocated as one."""

    enable_op: list[str] = repeated(1, STRING)


@message("tensorflow.RewriterConfig")
class RewriterConfig(Message):
    """Which of Grappler's passes run."""

    class Toggle(IntEnum):
        """Whether and how a pass runs."""

        DEFAULT = 0
        ON = 1
        OFF = 2
        AGGRESSIVE = 3
        EXPERIMENTAL_MLIR = 4
        EXPERIMENTAL_BOTH = 5

    class CpuLayout(IntEnum):
        """How images' axes are reordered on a CPU."""

        NO_CONVERSION_ON_CPU = 0
        NCHW_TO_NHWC = 1
        NHWC_TO_NCHW = 2

    class NumIterationsType(IntEnum):
        """How many times the passes run."""

        DEFAULT_NUM_ITERS = 0
        ONE = 1
        TWO = 2

    class MemOptType(IntEnum):
        """How time is traded for memory."""

        DEFAULT_MEM_OPT = 0
        NO_MEM_OPT = 1
        MANUAL = 2
        HEURISTICS = 3
        SWAPPING_HEURISTICS = 4
        RECOMPUTATION_HEURISTICS = 5
        SCHEDULING_HEURISTICS = 6

    @message("tensorflow.RewriterConfig.CustomGraphOptimizer")
    class CustomGraphOptimizer(Message):
        """A registered pass, and its parameters."""

        name: str = field(1, STRING)
        parameter_map: dict[str, AttrValue] = mapping(2, STRING, AttrValue)

    layout_optimizer: RewriterConfig.Toggle | int = field(1, Toggle)
    disable_model_pruning: bool = field(2, BOOL)
    constant_folding: RewriterConfig.Toggle | int = field(3, Toggle)
    memory_optimization: RewriterConfig.MemOptType | int = field(4, MemOptType)
    auto_parallel: AutoParallelOptions | None = field(5, AutoParallelOptions)
    memory_optimizer_target_node_name_scope: str = field(6, STRING)
    arithmetic_optimization: RewriterConfig.Toggle | int = field(7, Toggle)
    dependency_optimization: RewriterConfig.Toggle | int = field(8, Toggle)
    loop_optimization: RewriterConfig.Toggle | int = field(9, Toggle)
    function_optimization: RewriterConfig.Toggle | int = field(10, Toggle)
    debug_stripper: RewriterConfig.Toggle | int = field(11, Toggle)
    meta_optimizer_iterations: RewriterConfig.NumIterationsType | int = field(12, NumIterationsType)
    shape_optimization: RewriterConfig.Toggle | int = field(13, Toggle)
    remapping: RewriterConfig.Toggle | int = field(14, Toggle)
    scoped_allocator_optimization: RewriterConfig.Toggle | int = field(15, Toggle)
    scoped_allocator_opts: ScopedAllocatorOptions | None = field(16, ScopedAllocatorOptions)
    min_graph_nodes: int = field(17, INT32)
    pin_to_host_optimization: RewriterConfig.Toggle | int = field(18, Toggle)
    disable_meta_optimizer: bool = field(19, BOOL)
    meta_optimizer_timeout_ms: int = field(20, INT64)
    fail_on_optimizer_errors: bool = field(21, BOOL)
    implementation_selector: RewriterConfig.Toggle | int = field(22, Toggle)
    auto_mixed_precision: RewriterConfig.Toggle | int = field(23, Toggle)
    common_subgraph_elimination: RewriterConfig.Toggle | int = field(24, Toggle)
    auto_mixed_precision_mkl: RewriterConfig.Toggle | int = field(25, Toggle)
    experimental_disable_compressed_tensor_optimization: bool = field(26, BOOL)
    experimental_disable_folding_quantization_emulation: bool = field(27, BOOL)
    use_plugin_optimizers: RewriterConfig.Toggle | int = field(28, Toggle)
    auto_mixed_precision_cpu: RewriterConfig.Toggle | int = field(29, Toggle)
    experimental_conditional_code_motion: RewriterConfig.Toggle | int = field(30, Toggle)
    auto_mixed_precision_onednn_bfloat16: RewriterConfig.Toggle | int = field(31, Toggle)
    disable_tfg_optimizer: bool = field(32, BOOL)
    cpu_layout_conversion: RewriterConfig.CpuLayout | int = field(50, CpuLayout)
    optimizers: list[str] = repeated(100, STRING)
    custom_optimizers: list[RewriterConfig.CustomGraphOptimizer] = repeated(
        200, CustomGraphOptimizer
    )
    inter_optimizer_verifier_config: VerifierConfig | None = field(300, VerifierConfig)
    post_optimization_verifier_config: VerifierConfig | None = field(301, VerifierConfig)


@message("tensorflow.OptimizerOptions")
class OptimizerOptions(Message):
    """The runtime's own optimisations, apart from Grappler's."""

    class Level(IntEnum):
        """Whether the usual ones are on: L1 is, L0 is not."""

        L1 = 0
        L0 = -1

    class GlobalJitLevel(IntEnum):
        """How eagerly XLA compiles."""

        DEFAULT = 0
        OFF = -1
        ON_1 = 1
        ON_2 = 2

    do_common_subexpression_elimination: bool = field(1, BOOL)
    do_constant_folding: bool = field(2, BOOL)
    opt_level: OptimizerOptions.Level | int = field(3, Level)
    do_function_inlining: bool = field(4, BOOL)
    global_jit_level: OptimizerOptions.GlobalJitLevel | int = field(5, GlobalJitLevel)
    max_folded_constant_in_bytes: int = field(6, INT64)
    cpu_global_jit: bool = field(7, BOOL)


@message("tensorflow.GraphOptions", reserved=("skip_common_subexpression_elimination",))
class GraphOptions(Message):
    """How a session prepares and measures a graph."""

    enable_recv_scheduling: bool = field(2, BOOL)
    optimizer_options: OptimizerOptions | None = field(3, OptimizerOptions)
    build_cost_model: int = field(4, INT64)
    infer_shapes: bool = field(5, BOOL)
    place_pruned_graph: bool = field(6, BOOL)
    enable_bfloat16_sendrecv: bool = field(7, BOOL)
    timeline_step: int = field(8, INT32)
    build_cost_model_after: int = field(9, INT64)
    rewrite_options: RewriterConfig | None = field(10, RewriterConfig)
