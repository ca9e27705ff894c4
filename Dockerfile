FROM python:3.11-slim-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends git libseccomp2 openssh-client postgresql-client \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 galley \
 && install -d -o galley -g galley /data /storage

COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY pyproject.toml README.md LICENSE /src/
COPY builder /src/builder
COPY galley_agent /src/galley_agent
COPY webapp /src/webapp
RUN pip install --no-cache-dir '/src[s3]' && rm -rf /src

USER galley
WORKDIR /home/galley
ENV GALLEY_DATA_DIR=/data
EXPOSE 8000
CMD ["galley", "serve", "--bind", "0.0.0.0:8000"]
