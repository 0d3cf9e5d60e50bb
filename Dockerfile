FROM python:3.11-slim-trixie AS build
# Extras of the package, with commas between: --build-arg EXTRAS=models,grpc
ARG EXTRAS=""
WORKDIR /usr/src/siderail
COPY . .
RUN python -m venv --without-pip /opt/siderail \
 && python -m pip --python /opt/siderail/bin/python install --no-cache-dir \
      --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}" \
 && mkdir -p /var/lib/siderail

FROM python:3.11-slim-trixie
COPY --from=build /opt/siderail /opt/siderail
COPY --from=build --chown=10001:10001 /var/lib/siderail /var/lib/siderail
# A published port does not reach the container's loopback. On this address the sidecar needs SIDERAIL_TOKEN.
ENV SIDERAIL_HOST=0.0.0.0 \
    SIDERAIL_PORT=8470 \
    SIDERAIL_STATE=/var/lib/siderail/state \
    HOME=/var/lib/siderail \
    PATH=/opt/siderail/bin:$PATH
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8470
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
  CMD python -c "import http.client as http; probe = http.HTTPConnection('127.0.0.1', $SIDERAIL_PORT); \
probe.request('GET', '/readyz'); exit(probe.getresponse().status != 200)"
ENTRYPOINT ["siderail"]
CMD ["serve"]
