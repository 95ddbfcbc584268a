"""The compiled entry points. Each has the signature of the plain function of the same name."""

from mvtui.plugin import NativeKernel
from mvtui_mvrnn.kernels import forward, optimizer
from mvtui_mvrnn.preprocessing import tree_builder

_SIMD = "mvtui_mvrnn.kernels.simd"

embed_words = NativeKernel(forward.embed_words, _SIMD)
build_trees = NativeKernel(tree_builder.build_trees)
encode_trees = NativeKernel(forward.encode_trees, _SIMD)
train_batches = NativeKernel(optimizer.train_batches, _SIMD)
update_average = NativeKernel(optimizer.update_average)
