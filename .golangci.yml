version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    # The layers of docs/architecture.md, from the lowest. Each rule lists what its files may import from this module.
    depguard:
      rules:
        # Values that every layer shares.
        base:
          list-mode: lax
          files:
            - "${base-path}/dtype/**"
            - "${base-path}/templates/**"
            - "${base-path}/cache/**"
            - "${base-path}/internal/errs/**"
            - "${base-path}/internal/layout/**"
            - "${base-path}/internal/scalar/**"
            - "${base-path}/internal/status/**"
            - "${base-path}/internal/native/**"
            - "${base-path}/internal/nvrtccall/**"
            - "${base-path}/internal/replace/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # From text to the IR and its schedule.
        front-end:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/syntax/**"
            - "${base-path}/codegen/internal/hints/**"
            - "${base-path}/codegen/internal/builtin/**"
            - "${base-path}/codegen/internal/cudac/**"
            - "${base-path}/codegen/internal/ir/**"
            - "${base-path}/codegen/internal/prove/**"
            - "${base-path}/codegen/internal/formula/**"
            - "${base-path}/codegen/internal/schedule/**"
            - "${base-path}/codegen/internal/check/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/codegen/internal/syntax
            - github.com/gpuelem/gpuelem/codegen/internal/hints
            - github.com/gpuelem/gpuelem/codegen/internal/builtin
            - github.com/gpuelem/gpuelem/codegen/internal/cudac
            - github.com/gpuelem/gpuelem/codegen/internal/ir
            - github.com/gpuelem/gpuelem/codegen/internal/prove
            - github.com/gpuelem/gpuelem/codegen/internal/formula
            - github.com/gpuelem/gpuelem/codegen/internal/schedule
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # From a stored body to the IR of its stages. It knows no kind, and writes no C.
        stages:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/stages/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/codegen/internal/syntax
            - github.com/gpuelem/gpuelem/codegen/internal/ir
            - github.com/gpuelem/gpuelem/codegen/internal/prove
            - github.com/gpuelem/gpuelem/codegen/internal/check
            - github.com/gpuelem/gpuelem/codegen/internal/schedule
            - github.com/gpuelem/gpuelem/codegen/internal/stages/
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # The graph of arrays and its fusion know neither the checker nor how the graph was raised.
        graph:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/stages/graph/**"
            - "${base-path}/codegen/internal/stages/fuse/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/codegen/internal/syntax
            - github.com/gpuelem/gpuelem/codegen/internal/ir
            - github.com/gpuelem/gpuelem/codegen/internal/prove
            - github.com/gpuelem/gpuelem/codegen/internal/stages/graph
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # From the IR to C. It knows neither the checker nor any kind.
        emit:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/emit/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/templates
            - github.com/gpuelem/gpuelem/codegen/internal/builtin
            - github.com/gpuelem/gpuelem/codegen/internal/cudac
            - github.com/gpuelem/gpuelem/codegen/internal/ir
            - github.com/gpuelem/gpuelem/codegen/internal/schedule
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # What kinds are built from, which knows none of them.
        kind:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/kind/**"
            - "${base-path}/codegen/internal/shapes/**"
            - "${base-path}/codegen/internal/tile/**"
            - "${base-path}/codegen/internal/gpu/**"
            - "${base-path}/codegen/internal/intmath/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/codegen/internal/syntax
            - github.com/gpuelem/gpuelem/codegen/internal/ir
            - github.com/gpuelem/gpuelem/codegen/internal/check
            - github.com/gpuelem/gpuelem/codegen/internal/emit
            - github.com/gpuelem/gpuelem/codegen/internal/kind$
            - github.com/gpuelem/gpuelem/codegen/internal/gpu
            - github.com/gpuelem/gpuelem/codegen/internal/intmath
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # The kinds and their list touch no device and no file.
        compiler:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/kinds/**"
            - "${base-path}/codegen/*.go"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/codegen/internal/
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # The kind that runs stages is handed the other kinds, and imports none.
        staged:
          list-mode: lax
          files:
            - "${base-path}/codegen/internal/kinds/staged/**"
            - "!$test"
          deny:
            - pkg: github.com/gpuelem/gpuelem/codegen/internal/kinds/
        # Running code, with no knowledge of how it was made.
        device:
          list-mode: lax
          files:
            - "${base-path}/nvrtc/**"
            - "${base-path}/internal/driver/**"
            - "${base-path}/internal/queue/**"
            - "${base-path}/internal/pool/**"
            - "${base-path}/internal/faults/**"
            - "${base-path}/internal/jit/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/cache
            - github.com/gpuelem/gpuelem/nvrtc
            - github.com/gpuelem/gpuelem/internal/native
            - github.com/gpuelem/gpuelem/internal/nvrtccall
            - github.com/gpuelem/gpuelem/internal/driver
            - github.com/gpuelem/gpuelem/internal/queue
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # Files and operands as text, with no device.
        text:
          list-mode: lax
          files:
            - "${base-path}/internal/kernelfile/**"
            - "${base-path}/internal/operand/**"
            - "${base-path}/internal/npyformat/**"
            - "${base-path}/internal/arrayfmt/**"
            - "!$test"
          allow:
            - github.com/gpuelem/gpuelem/dtype
            - github.com/gpuelem/gpuelem/internal/errs
            - github.com/gpuelem/gpuelem/internal/layout
            - github.com/gpuelem/gpuelem/internal/scalar
            - github.com/gpuelem/gpuelem/internal/status
            - github.com/gpuelem/gpuelem/cache
            - github.com/gpuelem/gpuelem/codegen$
            - github.com/gpuelem/gpuelem/internal/operand
            - github.com/gpuelem/gpuelem/internal/npyformat
          deny:
            - pkg: github.com/gpuelem/gpuelem/
        # The library stands on all of those, and the tools and tests on it.
        elemwise:
          list-mode: lax
          files:
            - "${base-path}/elemwise/**"
            - "!$test"
          deny:
            - pkg: github.com/gpuelem/gpuelem/internal/tools
            - pkg: github.com/gpuelem/gpuelem/internal/cmd
            - pkg: github.com/gpuelem/gpuelem/internal/testing
        # No program has test support in it.
        tools:
          list-mode: lax
          files:
            - "${base-path}/cmd/**"
            - "${base-path}/internal/tools/**"
            - "${base-path}/internal/cmd/**"
            - "!$test"
          deny:
            - pkg: github.com/gpuelem/gpuelem/internal/testing
        # These use only what users can.
        examples:
          list-mode: lax
          files:
            - "${base-path}/examples/**"
            - "!$test"
          deny:
            - pkg: github.com/gpuelem/gpuelem/internal
    lll:
      line-length: 120
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - path: _test\.go
        linters: [lll]
      - path: _test\.go
        linters: [errcheck]
        source: defer \w+\.Close\(\)

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
