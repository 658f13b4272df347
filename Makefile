BIN := .venv/bin
PROTOS := $(wildcard protos/voxfold_api/v1/*.proto)

.PHONY: stubs
stubs:
	$(BIN)/python -m grpc_tools.protoc -I protos \
		--python_out=protos --pyi_out=protos $(PROTOS)
	$(BIN)/python -m grpc_tools.protoc -I protos --grpc_python_out=protos $(shell grep -l "^service " $(PROTOS))
