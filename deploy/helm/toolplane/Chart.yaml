apiVersion: v2
name: toolplane
description: Runs the tool calls of LLM agents for many tenants.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
