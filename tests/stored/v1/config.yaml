version: 1
model: manual
window: 4096
