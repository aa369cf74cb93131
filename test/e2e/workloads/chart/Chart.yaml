apiVersion: v2
name: site
description: Serves one page from a claim
version: 0.1.0
