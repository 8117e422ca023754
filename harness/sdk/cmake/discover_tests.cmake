# CTest runs this, with `name`, `litecheck`, `runner` and `options` set by litecheck_add_tests.
string(REPLACE "'" "'\\''" quoted "${runner}")
set(target "exec:exec '${quoted}'")
execute_process(COMMAND ${litecheck} list --target ${target}
  OUTPUT_VARIABLE listing OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status ERROR_QUIET)
if(NOT status EQUAL 0)
  # Fails in the same way, where the reason is shown.
  add_test(${name}.loads ${litecheck} list --target ${target})
  return()
endif()

string(REPLACE "\n" ";" lines "${listing}")
foreach(line IN LISTS lines)
  string(REPLACE " " ";" words "${line}")
  list(POP_FRONT words op type level)
  add_test(${name}.${op}.${type}
    ${litecheck} check --target ${target} --ops ${op} --types ${type} --jobs 1 ${options})
  # A runtime declares nothing, so it may lack an op. A declared kernel that refuses all has failed.
  if(level STREQUAL "model")
    set_tests_properties(${name}.${op}.${type} PROPERTIES SKIP_REGULAR_EXPRESSION "no value was judged")
  endif()
endforeach()
