"""The program that compiles kernels. It imports nothing of the function's.

Each line on its socket is a kernel in LLVM's language, as a JSON string. It answers each with a line of JSON that holds
an object file or an error. Kernels have their types already, so they enter Numba behind its type inference.
"""

import base64
import json
import socket
import sys
from typing import Any

import llvmlite.binding
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises three times over, to prune the counts of its own runtime. A kernel needs one pass."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        module.triple = llvmlite.binding.get_process_triple()

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder(loop_vectorize=False, slp_vectorize=False)
        builder.getModulePassManager().run(self._final_module, builder)


def compile_kernel(text: str) -> bytes:
    # An engine holds each name only once, and all kernels have the same.
    library = KernelLibrary(JITCPUCodegen("fireworks"), "kernel")
    library.enable_object_caching()
    module = llvmlite.binding.parse_assembly(text)
    module.verify()
    library.add_llvm_module(module)
    library.finalize()
    compiled: bytes = library._get_compiled_object()
    return compiled


def serve(descriptor: int) -> None:
    with socket.socket(fileno=descriptor) as connection, connection.makefile("rw") as channel, global_compiler_lock:
        for line in channel:
            try:
                reply = {"object": base64.b64encode(compile_kernel(json.loads(line))).decode()}
            except RuntimeError as error:
                reply = {"error": str(error)}
            channel.write(json.dumps(reply) + "\n")
            channel.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
