# Defines the provider type "ytbeam" for the listings in this folder. Beam runs an inline provider's
# source as it reads a listing, which is the only way to add a type without installing a package.
- type: python
  transforms:
    YtbeamProviderType: |
      import pathlib
      import runpy
      from apache_beam.yaml.yaml_provider import ExternalProvider

      def load(urns, provider_base_path, service):
          code = pathlib.Path(provider_base_path).with_name("ytbeam_provider.py")
          return runpy.run_path(str(code))["from_listing"](provider_base_path, service, urns)

      ExternalProvider.register_provider_type("ytbeam")(load)
