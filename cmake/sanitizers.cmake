# With RAYKILN_SANITIZE, any fault of memory, undefined behaviour or failed assertion ends the program.
option(RAYKILN_SANITIZE "Build with the address and undefined-behaviour sanitizers, and with Clang the fuzzers" OFF)

if(RAYKILN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -g1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
