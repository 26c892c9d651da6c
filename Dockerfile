# One image serves the site and runs either worker.
FROM python:3.11-slim-bookworm

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 CHAINMARK_HOME=/data HF_HOME=/models

# PyTorch is most of the image, so it has a layer that changes only with the pins.
COPY constraints.txt /source/
RUN pip install --constraint /source/constraints.txt torch
COPY . /source
RUN pip install --constraint /source/constraints.txt /source

RUN useradd --create-home --uid 1000 chainmark \
    && install --directory --owner chainmark --mode 700 /data /models
USER chainmark
WORKDIR /home/chainmark

EXPOSE 8000
CMD ["chainmark", "start", "--host", "0.0.0.0", "--no-browser"]
