# A Python with gRPC and the modules of medrel's contracts, for examples/python and its test.
CLIENT_VENV := .cache/examples/venv

.PHONY: python-client
test-servers: python-client

python-client: $(CLIENT_VENV)/installed proto-imports
	$(CLIENT_VENV)/bin/python -m grpc_tools.protoc --proto_path=proto --proto_path=.cache/proto \
		$(foreach kind,python pyi grpc_python,--$(kind)_out=$$(echo $(CLIENT_VENV)/lib/python3*/site-packages)) \
		buf/validate/validate.proto $(addprefix medrel/v1/,document.proto extraction.proto jobs.proto)

$(CLIENT_VENV)/installed: examples/python/requirements.txt
	python3 -m venv --clear $(CLIENT_VENV)
	$(CLIENT_VENV)/bin/pip install --quiet --requirement $<
	@touch $@
