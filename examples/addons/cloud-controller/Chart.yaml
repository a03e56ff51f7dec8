apiVersion: v2
name: cloud-controller
version: 1.0.0
