# Applied by `docker compose up` whenever it has changed. See docs/configuration.md.
tenants:
  default:
    agents:
      default: {}
