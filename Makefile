BIN := .venv/bin
PROTOS := $(wildcard protos/voxfold_api/v1/*.proto)

.PHONY: stubs
stubs:
	$(BIN)/python -m grpc_tools.protoc -I protos --plugin=protoc-gen-mypy=$(BIN)/protoc-gen-mypy \
		--python_out=protos --mypy_out=quiet:protos $(PROTOS)
