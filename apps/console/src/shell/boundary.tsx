import { Component, type ReactNode } from 'react';
import { Page } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';

interface BoundaryProps {
  /** Going somewhere else clears the error. */
  place: string;
  children: ReactNode;
}

/** Keeps the navigation on screen when a page cannot be drawn. */
export class Boundary extends Component<BoundaryProps, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ place }: BoundaryProps): void {
    if (this.state.error && place !== this.props.place) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Problem error={this.state.error} retry={() => location.reload()} />
      </Page>
    );
  }
}
